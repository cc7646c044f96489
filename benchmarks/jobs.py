"""Whole jobs in a real browser, from upload to export, by an expert who sees only the screen.

python benchmarks/jobs.py DATA_FOLDER [intents] [novelty] [penguins] [pictures]

docs/engine.md describes the jobs. The folder needs files/banking77_test.csv, banking77.csv.gz,
files/penguins-raw.csv, cifar4k.npz and hard/cifar_dino.npz.
"""

import argparse
import io
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import print_table
from PIL import Image
from playwright.sync_api import expect

from expert import Expert, look_of
from harness import Server, chromium, visitor

MEASURED = ["Culmen Length (mm)", "Culmen Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"]
UNMEASURED = ["Island", "Clutch Completion", "Delta 15 N (o/oo)", "Delta 13 C (o/oo)"]
SPECIES_ACTIONS, ACTIONS_INSIDE, PENGUIN_ACTIONS, PICTURE_ACTIONS = 7, 3, 44, 70


def intents(page, url, data, scratch):
    messages = read_shuffled(data / "files/banking77_test.csv")
    expert = teach_intents(page, url, messages, scratch, 300)
    rows = pd.read_csv(expert.save("rows-csv"))
    assert rows["text"].equals(messages["text"])
    return expert, f"{np.mean(rows['cluster_name'] == messages['category']):.1%} rightly named"


def novelty(page, url, data, scratch):
    """The project lacks a quarter of the intents, which make up a quarter of the next file."""
    messages = read_shuffled(data / "files/banking77_test.csv")
    kinds = np.unique(messages["category"])
    unseen = np.random.default_rng(0).choice(kinds, len(kinds) // 4, replace=False)
    later = read_shuffled(data / "banking77.csv.gz")
    later = later[~later["text"].map(look_of).isin(set(messages["text"].map(look_of)))]
    is_new = later["label"].isin(unseen)
    later = pd.concat([later[is_new][:500], later[~is_new][:1500]]).sort_index()
    later[["text"]].to_csv(scratch / "next.csv", index=False)

    expert = teach_intents(page, url, messages[~messages["category"].isin(unseen)], scratch, 225)
    expert.click(page.get_by_role("tab", name="Label a new file"))
    expert.did()
    page.get_by_role("tabpanel").locator("input[type=file]").last.set_input_files(
        scratch / "next.csv"
    )
    rows = pd.read_csv(expert.save("new-csv")).set_axis(later.index)
    assert rows["text"].equals(later["text"])
    is_new, right = later["label"].isin(unseen), rows["cluster_name"] == later["label"]
    return expert, (
        f"Flagged: {rows['novel'][is_new].mean():.1%} of the unseen intents' rows and "
        f"{rows['novel'][~is_new].mean():.1%} of the others. "
        f"Rightly named: {right[~is_new].mean():.1%} of the others"
    )


def teach_intents(page, url, messages, scratch, actions):
    messages[["text"]].to_csv(scratch / "messages.csv", index=False)
    expert = Expert(page, zip(messages["text"].map(look_of), messages["category"], strict=True))
    expert.upload(url, scratch / "messages.csv")
    expect(page.get_by_role("radio", name="Their meaning")).to_be_checked()
    expert.open_map()
    expert.answer(actions)
    go_to_export(expert)
    return expert


def penguins(page, url, data, scratch):
    """A bird of unknown sex gets "Not sure" when its sex is asked, and is scored on species."""
    birds = read_shuffled(data / "files/penguins-raw.csv")
    species, sex = birds.pop("Species").str.split().str[0], birds.pop("Sex").str.lower()
    sex = sex.replace("na", "")
    birds.to_csv(scratch / "penguins.csv", index=False)
    looks = [look_of(*cells) for cells in birds[MEASURED].to_numpy()]
    expert = Expert(page, zip(looks, zip(species, sex, strict=True), strict=True))
    expert.upload(url, scratch / "penguins.csv")
    expert.only_show(*UNMEASURED)
    expert.open_map(3)
    expert.answer(SPECIES_ACTIONS, lambda kind: kind[0])
    expert.go("Clusters")
    for name in sorted(set(species)):
        card = page.locator("[class*='st-key-cluster-']").filter(
            has=page.get_by_role("heading", name=name)
        )
        expert.click(card.get_by_role("button", name="Look inside"))
        expert.ask_for(2)
        expert.answer(expert.actions + ACTIONS_INSIDE, partial(sex_within, name))
        expert.click(page.get_by_role("link", name="back to all rows"))
        expect(page.get_by_role("heading", name=f"{name}: ").first).to_be_visible()
    expert.go("Map")
    expert.answer(PENGUIN_ACTIONS, full_name)
    expert.go("Review")
    expert.review(60, full_name)

    go_to_export(expert)
    rows = pd.read_excel(expert.save("rows-xlsx"), engine="openpyxl")
    assert rows["Individual ID"].equals(birds["Individual ID"])
    expert.go("Compare")
    markers = pd.read_csv(expert.save("download-markers"))
    named = rows["cluster_name"].str.partition(": ")
    right = (named[0] == species) & ((named[2] == sex) | (sex == ""))
    return expert, (
        f"{right.mean():.1%} right in the Excel file ({np.mean(named[0] == species):.1%} by "
        f"species); {len(markers)} markers, led by {markers['marker'][0]}"
    )


def full_name(kind):
    return kind[1] and ": ".join(kind)


def sex_within(species, kind):
    return kind[0] == species and kind[1]


def pictures(page, url, data, scratch):
    cifar, embedded = np.load(data / "cifar4k.npz"), np.load(data / "hard/cifar_dino.npz")
    chosen = np.random.default_rng(0).permutation(len(cifar["y"]))[: len(embedded["y"])]
    assert np.array_equal(cifar["y"][chosen], embedded["y"]), "these are not the embedded pictures"
    pixels = cifar["X"][chosen].reshape(-1, *cifar["image_shape"])
    kinds = cifar["class_names"][embedded["y"]].tolist()
    names = [f"{number:04}.png" for number in range(len(pixels))]
    np.savez(scratch / "vectors.npz", X=embedded["X"], image=names)
    with zipfile.ZipFile(scratch / "pictures.zip", "w") as archive:
        for name, picture in zip(names, pixels, strict=True):
            Image.fromarray(picture).save(file := io.BytesIO(), "PNG")
            archive.writestr(name, file.getvalue())

    expert = Expert(page, zip((picture.tobytes() for picture in pixels), kinds, strict=True))
    expert.upload(url, scratch / "vectors.npz", scratch / "pictures.zip")
    expert.open_map(10)
    expert.answer(PICTURE_ACTIONS)
    expert.go("Review")
    locked = expert.review(150)
    go_to_export(expert)
    rows = pd.read_csv(expert.save("rows-csv"))
    assert rows["image"].tolist() == names
    return expert, (
        f"{np.mean(rows['cluster_name'] == kinds):.1%} rightly named; "
        f"{locked} of {rows['cluster'].nunique()} clusters named and signed off"
    )


def read_shuffled(path):
    """The files are sorted by class, which an upload must not give away."""
    table = pd.read_csv(path, dtype="str", keep_default_na=False)
    return table.sample(frac=1, random_state=0, ignore_index=True)


def go_to_export(expert):
    expert.phase = "export"
    expert.go("Export")


JOBS = {job.__name__: job for job in (intents, novelty, penguins, pictures)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")

    def run(name):
        began = time.perf_counter()
        with visitor(browser) as page:
            expert, result = JOBS[name](page, server.url, args.data, Path(scratch))
        counts = [expert.counts[phase] for phase in ("set-up", "work", "export")]
        return name, *counts, result, f"{time.perf_counter() - began:.0f} s"

    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch, "home")) as server,
        chromium() as browser,
    ):
        header = ["Job", "Set-up", "Actions", "Export", "Result", "Time"]
        print_table(header, map(run, args.jobs or JOBS))


if __name__ == "__main__":
    main()
