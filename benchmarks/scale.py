"""Recall, speed, memory and restart time of search in large collections. docs/figures.md has the method.

python -m benchmarks.scale FOLDER [--count 10000 --count 100000] [--descriptor car2d_kl]
"""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import faiss
import numpy as np
import typer
from sqlalchemy import delete
from threadpoolctl import threadpool_limits

from benchmarks import scale_store
from benchmarks.scale_store import COLLECTION
from benchmarks.scale_vectors import QUERY_EVERY, describe_crops, perturbed
from texturefind.arrays import Floats, Integers
from texturefind.catalogue.core import Catalogue, open_catalogue
from texturefind.features import Descriptor, lookup
from texturefind.imaging.folders import pictures_in
from texturefind.index.dissimilarity import Measure
from texturefind.index.interface import Query
from texturefind.index.metrics import metrics_of
from texturefind.index.projection import projection_name
from texturefind.index.ranking import EXACT_ROWS
from texturefind.search.confidence import RIVALS
from texturefind.search.scope import SearchOptions, open_scope
from texturefind.settings import Settings
from texturefind.storage import tables
from texturefind.storage.database import SQLITE_FILE

REAL_CROPS = {"robust": 1_500, "classic": 30_000}
"""Of descriptors that are slow to extract. The others get 100,000."""
COLUMNS = (
    "Vectors | Search | Recall@10 | 1% filter | 10% filter | 20% deleted | ms | 99th percentile | "
    "1% filter, ms | Flat scan, ms | Times faster | Build, s"
)


def exhaustive(measure: Measure, queries: Floats, vectors: Floats, keys: Integers) -> Integers:
    """Q×10 keys of the nearest vectors, among those with these keys."""
    parts = (
        measure.distances(part, vectors, keys - 1) for part in np.array_split(queries, len(queries) // 25 + 1)
    )
    return np.concatenate([keys[np.argpartition(part, 10, axis=1)[:, :10]] for part in parts])


class Trial:
    """One way of searching the loaded collection. The vector with key n is `vectors[n − 1]`."""

    def __init__(
        self, catalogue: Catalogue, options: SearchOptions, vectors: Floats, queries: Floats
    ) -> None:
        self.catalogue, self.options, self.vectors, self.queries = catalogue, options, vectors, queries
        # A shared machine's other work counts against PostgreSQL, which runs in another process.
        self.clock = time.process_time if catalogue.database.is_sqlite else time.perf_counter

    def build(self) -> float:
        """Search once, and return the seconds until the index is ready."""
        started = self.clock()
        scope = open_scope(self.catalogue, COLLECTION, self.options)
        self.catalogue.index.nearest(scope.space, Query(self.queries[:1], scope.measure, RIVALS))
        self.catalogue.index.settle()
        return self.clock() - started

    def run(self, keys: Integers, filtered: bool, flat: faiss.IndexFlat | None = None) -> tuple:
        """Recall@10, each search's milliseconds, and those of the faster flat scan, timed in between."""
        scope = open_scope(self.catalogue, COLLECTION, self.options)
        truth = exhaustive(scope.measure, self.queries, self.vectors, keys)
        found, times, flat_times = [], [], {faiss.METRIC_L1: [], faiss.METRIC_L2: []}
        for number, shot in enumerate(self.queries):
            query = Query(shot[None], replace(scope.measure), RIVALS, keys if filtered else None)
            started = self.clock()
            hits = self.catalogue.index.nearest(scope.space, query)
            times.append(self.clock() - started)
            found.append([hit.image for hit in sorted(hits, key=lambda hit: hit.distance)[:10]])
            for metric, own in flat_times.items() if flat and number % 20 == 0 else ():
                flat.metric_type = metric
                started = self.clock()
                flat.search(shot[None], RIVALS)
                own.append(self.clock() - started)
        recall = np.mean([np.isin(wanted, got).mean() for wanted, got in zip(truth, found, strict=True)])
        return recall, 1000 * np.array(times), flat and 1000 * min(map(np.mean, flat_times.values()))


def searches_of(descriptor: Descriptor) -> dict[str, SearchOptions]:
    """Each metric, or for a descriptor that weighs colour, the two ends and the default."""
    if descriptor.colour is None:
        return {metric: SearchOptions(metric=metric) for metric in metrics_of(descriptor)}
    return {f"colour {colour:g}": SearchOptions(colour=colour) for colour in (0, descriptor.colour, 1)}


def measure_searches(catalogue: Catalogue, descriptor: Descriptor, vectors: Floats, queries: Floats) -> None:
    """Print one row for each way of searching."""
    flat = faiss.IndexFlatL2(descriptor.size)
    flat.add(vectors[:, : descriptor.size])  # The peer scans only the first vector of each image.
    keys = np.arange(1, len(vectors) + 1)
    shuffled = np.random.default_rng(2).permutation(keys)
    share = {percent: np.sort(shuffled[: len(keys) * percent // 100]) for percent in (1, 10, 80)}
    trials = {name: Trial(catalogue, how, vectors, queries) for name, how in searches_of(descriptor).items()}
    before = {
        name: (
            trial.build(),
            trial.run(keys, False, flat),
            trial.run(share[1], True),
            trial.run(share[10], True),
        )
        for name, trial in trials.items()
    }
    space = open_scope(catalogue, COLLECTION, SearchOptions()).space
    for doomed in np.array_split(np.setdiff1d(keys, share[80]), len(keys) // 100_000 + 1):
        scale_store.remove(catalogue, space.key, doomed)
        next(iter(trials.values())).build()
    for name, (seconds, (recall, times, flat_time), narrow, wide) in before.items():
        trials[name].build()
        recalls = recall, narrow[0], wide[0], trials[name].run(share[80], False)[0]
        cells = [
            f"{len(keys):,} | `{descriptor.name}`, {name}",
            *(f"{each:.3f}" for each in recalls),
            *(
                f"{each:.2f}"
                for each in (times.mean(), np.percentile(times, 99), narrow[1].mean(), flat_time)
            ),
            f"{flat_time / times.mean():.1f} | {seconds:.1f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


def measure_server(data_dir: Path, descriptor: Descriptor, count: int, pictures: list[Path]) -> str:
    """A sentence on a server's first start, which builds the index, and on its second."""
    with open_catalogue(Settings(data_dir=data_dir, database_url=None)) as catalogue:
        scope = open_scope(catalogue, COLLECTION, SearchOptions())
    folder = data_dir / "indexes" / scope.space.id
    index_file = folder / f"{projection_name(scope.measure)}.faiss" if count >= EXACT_ROWS else None
    first = scale_store.restart(data_dir, descriptor.name, pictures, index_file)
    second = scale_store.restart(data_dir, descriptor.name, pictures, None)
    sizes = ", ".join(f"{path.name} {path.stat().st_size / 1e6:.0f} MB" for path in folder.glob("*"))
    shutil.rmtree(folder, ignore_errors=True)
    database = (data_dir / SQLITE_FILE).stat().st_size / 1e6
    return (
        f"{count:,} of {descriptor.name}: a restart answers in {second[0]:.1f} s and peaks at "
        f"{second[1]:.2f} GB; with no index files, {first[0]:.1f} s and {first[1]:.2f} GB. "
        f"Database {database:.0f} MB; {sizes or 'no index files'}."
    )


def main(
    folder: Annotated[Path, typer.Argument(help="A few thousand pictures.", exists=True, file_okay=False)],
    count: Annotated[list[int], typer.Option(min=2000)] = (10_000, 100_000, 1_000_000),
    descriptor: list[str] = ("car2d_kl", "robust"),
    work: Annotated[Path | None, typer.Option(help="Keeps the crops' descriptors between runs.")] = None,
    database_url: Annotated[str | None, typer.Option(help="An empty PostgreSQL database to use.")] = None,
    server: Annotated[bool, typer.Option(help="Also time restarts and measure memory (Linux).")] = True,
) -> None:
    """Print the tables of docs/figures.md."""
    threadpool_limits(1)
    print(f"| {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    notes = []
    for chosen in map(lookup, descriptor):
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            cache = (work or Path(scratch)) / f"{chosen.name}.npz"
            crops = describe_crops(folder, chosen, REAL_CROPS.get(chosen.name, 100_000), cache)
        for size in count:
            vectors = np.concatenate(list(perturbed(crops, chosen, size)))
            with tempfile.TemporaryDirectory(dir=work) as scratch:
                settings = Settings(data_dir=scratch, database_url=database_url)
                with open_catalogue(settings) as catalogue:
                    scale_store.load(catalogue, chosen.name, vectors)
                if server and not database_url:
                    notes.append(
                        measure_server(Path(scratch), chosen, size, pictures_in(folder)[::QUERY_EVERY])
                    )
                with open_catalogue(settings) as catalogue:
                    try:
                        measure_searches(catalogue, chosen, vectors, crops.queries)
                    finally:
                        if database_url:
                            with catalogue.database.write("collections") as connection:
                                connection.execute(delete(tables.collections).filter_by(name=COLLECTION))
                            catalogue.drop_unused_indexes()
    print("", *notes, sep="\n")


if __name__ == "__main__":
    typer.run(main)
