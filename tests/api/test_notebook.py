"""The example notebook, on a real kernel."""

import os
import re
import time
from pathlib import Path
from urllib.request import urlopen

import nbformat
import pytest
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

import pairloom

EXAMPLE = Path(__file__).parents[2] / "docs" / "notebook.ipynb"


def test_the_example_shows_the_app_and_reads_what_others_do_to_its_project(home, tmp_path):
    notebook = nbformat.read(EXAMPLE, as_version=4)
    client = NotebookClient(notebook, timeout=180)

    def run(source):
        notebook.cells.append(nbformat.v4.new_code_cell(source))
        return client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1).outputs

    with client.setup_kernel(env=os.environ | {"IPYTHONDIR": str(tmp_path)}):
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        (frame,) = next(cell.outputs for cell in notebook.cells if ".show()" in cell.source)
        address = re.search(
            r'<iframe[^>]*src="(http://127\.0\.0\.1:[^"]+)', frame.data["text/html"]
        )[1]
        with pairloom.open(next(home.glob("*/*.pairloom"))) as same:
            same.label(["7"], "corked")
        assert run("print(project.rows().loc['7', 'cluster_name'])")[0].text == "corked\n"

        run_sync(client.km.interrupt_kernel)()
        time.sleep(1)
        with urlopen(address) as page:
            assert page.status == 200
        assert run("print(address); project.close()")[0].text == address + "\n"
        with pytest.raises(OSError, match="refused"):
            urlopen(address)
