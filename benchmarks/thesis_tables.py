"""The thesis's comparison of descriptors, as the table in docs/figures.md.

python -m benchmarks.thesis_tables RELIT REALRTI KTH_TIPS
"""

import argparse

from benchmarks.speed import heading, line
from texturefind import evaluate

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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs=3)
    runs = [evaluate(folder, list(BONN)).methods for folder in parser.parse_args().folders]
    columns = "`relit`", "RealRTI", "KTH-TIPS", "`relit`, fixed light", "`relit`, MAP", "Thesis"
    heading("In %", "Method", *columns)
    for rows, published in zip(zip(*runs, strict=True), BONN.values(), strict=True):
        relit = rows[0].mean
        ours = *(row.mean.accuracy for row in rows), relit.by_light["all"], relit.mean_average_precision
        theirs = "/".join(f"{figure:.1f}" if figure else "–" for figure in published)
        line(f"`{rows[0].label}`", *(f"{figure:.1f}" for figure in ours), theirs)


if __name__ == "__main__":
    main()
