"""Where in a picture a material is."""
