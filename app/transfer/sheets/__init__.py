"""From a CSV or `.xlsx` file to products: its cells, what its columns are for, and each shop's layout."""
