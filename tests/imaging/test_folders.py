from texturefind.imaging.folders import pictures_in


def test_links_are_followed_once_and_litter_is_skipped(tmp_path):
    for name in ("in/oak/1.jpg", "in/oak/._1.jpg", "in/__MACOSX/2.jpg", "in/THUMBS.DB", "elsewhere/3.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "in/ash").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/oak/loop").symlink_to(tmp_path / "in")
    assert pictures_in(tmp_path / "in") == [tmp_path / "in/ash/3.jpg", tmp_path / "in/oak/1.jpg"]
