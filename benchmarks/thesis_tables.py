"""Measure the tables of docs/thesis.md, and write them into that page.

    python -m benchmarks.thesis_tables RELIT REALRTI KTH_TIPS UNSEEN FIT

`relit` is rendered from materials that `robust` and `classic` were fitted on. So their rows are measured on
UNSEEN, a part of it, with FIT, a fit that left that part out.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "thesis.md"

# The thesis's results on the Bonn BTF pictures: table 6.4's frontal view, 6.5's average and 6.6's MAP.
BONN = {
    "car2d_kl:l1": (92.4, 86.7, 91.0),
    "car2d_kl:l0.2": (91.8, 85.8, None),
    "car2d_kl:fc3": (92.3, 88.8, 90.5),
    "car2d:fc3": (88.7, 88.7, None),
    "car3d:l1": (87.4, 87.2, None),
    "car3d:l0.2": (89.2, 87.2, None),
    "car3d:fc3": (89.8, 89.8, None),
    "car3d_kl:l1": (None, None, 85.2),
    "car3d_kl:fc3": (91.4, 89.9, 86.9),
    "gmrf_kl:l1": (89.6, 80.4, None),
    "gmrf_kl:l0.2": (87.1, 80.8, None),
    "gmrf_kl:fc3": (86.5, 83.7, None),
    "gabor_rgb:l1_scaled": (71.7, 64.2, None),
    "gabor_grey:l1_scaled": (69.8, 62.6, None),
    "opponent_gabor:l2_scaled": (82.5, 76.4, 79.9),
    "steerable_rgb:l1_scaled": (72.3, 64.3, None),
    "gabor_rgb_norm:l1_scaled": (60.1, 47.6, None),
    "gabor_grey_norm:l1_scaled": (50.8, 41.0, None),
    "opponent_gabor_norm:l2_scaled": (80.5, 84.1, 80.3),
    "lbp_rgb:kl": (65.7, 61.6, 69.2),
    "lbp_u2_rgb:kl": (62.5, 54.1, None),
    "lbp_riu2_rgb:kl": (68.4, 49.8, None),
    "lbp_grey:kl": (61.2, 58.2, None),
    "lbp_u2_grey:kl": (55.7, 52.3, None),
    "lbp_riu2_grey:kl": (58.6, 39.2, None),
}
FITTED = ["robust:cosine", "classic:cosine"]
CONTROL = "car2d_kl:fc3"


def measure(folder, methods, **variables):
    with tempfile.TemporaryDirectory() as out:
        command = [Path(sys.executable).with_name("texturefind"), "evaluate", folder, "--out", out]
        subprocess.run([*command, "--method", ",".join(methods)], env=os.environ | variables, check=True)
        rows = json.loads(Path(out, "scores.json").read_text("utf-8"))["methods"]
    return {f"{row['descriptor']}:{row['metric']}": row["mean"] for row in rows}


def table(column, headings, cells):
    """The rows that the thesis's table has, then those marked †. `cells` gives a row's figures."""
    bonn = {method: f"{row[column]:.1f}" for method, row in BONN.items() if row[column]}
    rows = [["Method", *headings, "Thesis, on Bonn"], ["---"] + ["---:"] * (len(headings) + 1)]
    rows += [[f"`{method}`", *cells(method, "relit"), figure] for method, figure in bonn.items()]
    rows += [[f"`{method}` †", *cells(method, "unseen"), ""] for method in [*FITTED, CONTROL]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def tables(scores):
    def accuracies(method, simulated):
        found = (scores[name][method] for name in (simulated, "realrti", "kth_tips"))
        return [f"{row['accuracy']:.1f} ± {row['deviation']:.1f}" for row in found]

    def lights(method, simulated):
        return [f"{value:.1f}" for value in scores[simulated][method]["by_light"].values()]

    def retrieval(method, simulated):
        return [f"{scores[simulated][method][key]:.1f}" for key in ("recall", "mean_average_precision")]

    yield table(0, ["`relit`, simulated", "`realrti`", "`kth-tips`"], accuracies)
    yield table(1, ["15–30°", "45–60°", "75°", "All"], lights)
    yield table(2, ["Recall at 88", "MAP"], retrieval)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("relit", "realrti", "kth_tips", "unseen", "fit"):
        parser.add_argument(name)
    options = parser.parse_args()
    scores = {
        "unseen": measure(options.unseen, [*FITTED, CONTROL], TEXTUREFIND_FIT_DIR=options.fit),
        "relit": measure(options.relit, BONN),
        "realrti": measure(options.realrti, [*BONN, *FITTED]),
        "kth_tips": measure(options.kth_tips, [*BONN, *FITTED]),
    }
    fresh, old_table = tables(scores), re.compile(r"^\| Method .*\n(\|.*\n)*", re.MULTILINE)
    PAGE.write_text(old_table.sub(lambda _: next(fresh), PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
