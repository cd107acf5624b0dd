"""texturefind: which material is in this photo?"""
