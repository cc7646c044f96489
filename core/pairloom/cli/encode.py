"""``pairloom encode``: the stochastic K-means codes of a file's rows."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairloom.cli.data_options import add_source_options, load_source, source_files
from pairloom.cli.output import say, show_progress
from pairloom.errors import InputError
from pairloom.exchange.files import open_output

if TYPE_CHECKING:
    from pairloom.data import Dataset, Schema
    from pairloom.encode.study import Study

# Spelt out, because importing the encoder would slow every command's start.
RECIPES = ("general", "shapes", "motion", "images", "measurements", "text")
CHOICES = {
    "pca": ("covariance", "correlation"),
    "component_scaling": ("plain", "standardised", "weighted"),
    "metric": ("euclidean", "cosine"),
}
SWITCHES = ("normalise_rows", "standardise")


def register(subparsers: argparse._SubParsersAction) -> None:
    summary = "describe each row by its clusters in many K-means runs"
    parser = subparsers.add_parser("encode", help=summary, description=summary)
    add = parser.add_argument
    add(
        "--out",
        metavar="FILE",
        type=Path,
        required=True,
        help=".npz (sparse), .csv, .tsv, .xlsx or .parquet",
    )
    add("--clusters", metavar="K", type=int, help="default: the classes plus 2, or the recipe's")
    add("--runs", metavar="T", type=int, default=100, help="default: 100")
    add("--labels", metavar="COL", help="known classes to score against; never a feature")
    add("--search", action="store_true", help="choose the settings by --labels")
    add("--diagnostics", metavar="FILE", type=Path, help="write the scores and curves as JSON")
    add("--seed", metavar="N", type=int, default=0, help="default: 0")
    add = parser.add_argument_group("method (the recipe's unless given)").add_argument
    add("--recipe", choices=RECIPES, default="general", help="default: general")
    add("--components", metavar="P", type=int, help="principal components; 0 for none")
    for name, choices in CHOICES.items():
        add("--" + name.replace("_", "-"), choices=choices)
    for name in SWITCHES:
        add("--" + name.replace("_", "-"), action=argparse.BooleanOptionalAction)
    add_source_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    _check(args)
    with ExitStack() as outputs:
        file = outputs.enter_context(open_output(args.out, source_files(args)))
        report = args.diagnostics and outputs.enter_context(
            open_output(args.diagnostics, source_files(args))
        )

        from pairloom.data import assign_ids
        from pairloom.encode.code_files import code_tables, write_npz
        from pairloom.exchange.tables import KINDS, write_table

        kind = args.out.suffix.lower().lstrip(".") or "csv"
        if kind not in ("npz", *KINDS):
            raise InputError(f"{args.out}: end the name in .npz, .{', .'.join(KINDS)}.")
        dataset, schema = load_source(args)
        ids = assign_ids(dataset, schema)
        study, notes = _study(args, dataset, schema)
        if kind == "npz":
            write_npz(study.runs, study.n_clusters, ids, file)
        else:
            write_table(code_tables(study.runs, study.n_clusters, ids), file, kind)
        if report:
            report.write(json.dumps(study.summary.to_dict(), indent=1).encode())
    for note in [*dataset.notes, *notes, study.summary.method, *study.summary.notes]:
        say(note)
    for score in study.summary.scores:
        say(f"{score['name']}: ALC {score['alc']:.3f} ± {2 * score['error']:.3f}")
    if args.labels:
        say(study.summary.verdict)
    say(f"Rows: {len(ids):,}. Columns: {len(study.runs) * study.n_clusters:,}.")


def _check(args: argparse.Namespace) -> None:
    for option, lowest in {"clusters": 1, "runs": 1, "components": 0, "seed": 0}.items():
        value = getattr(args, option)
        if value is not None and not lowest <= value < 2**32:
            raise InputError(
                f"--{option} takes a number from {lowest} to {2**32 - 1}; got {value}."
            )
    if args.search and not args.labels:
        raise InputError("--search needs --labels to choose by.")
    if args.diagnostics and args.diagnostics.resolve() == args.out.resolve():
        raise InputError("--diagnostics and --out name the same file.")


def _study(
    args: argparse.Namespace, dataset: "Dataset", schema: "Schema"
) -> tuple["Study", list[str]]:
    """Return the study, and the notes on how the features were made."""
    from pairloom.data import Role, build_features, column_codes
    from pairloom.encode.labels import Labels
    from pairloom.encode.recipes import settings_for
    from pairloom.encode.study import Plan, run_study

    labels = None
    if args.labels:
        column = " ".join(args.labels.split())
        schema = schema.with_role(column, Role.LABEL)
        labels = Labels.from_codes(column, *column_codes(dataset, column), args.seed)
    features = build_features(dataset, schema, show_progress)
    given: dict[str, Any] = {name: getattr(args, name) for name in [*CHOICES, *SWITCHES]}
    given |= {"n_clusters": args.clusters, "n_runs": args.runs}
    parameters = settings_for(args.recipe, features.matrix, len(labels.names) if labels else None)
    parameters |= {name: value for name, value in given.items() if value is not None}
    if args.components is not None:
        parameters["n_components"] = args.components or None
    plan = Plan(args.recipe, parameters, labels, args.search, seed=args.seed)
    return run_study(features.matrix, plan, show_progress), features.report
