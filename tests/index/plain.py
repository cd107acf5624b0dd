"""The dissimilarities and the ranking as they are defined, in double precision."""

import numpy as np
from scipy.special import expit

from texturefind.features.priors import prior


def dissimilarity(measure, query, vectors):
    """From one vector to each of several images: to the nearest of an image's vectors."""
    if vectors.shape[1] > len(query):
        parts = np.split(vectors, vectors.shape[1] // len(query), axis=1)
        return np.min([dissimilarity(measure, query, part) for part in parts], axis=0)
    query, vectors = query.astype(float), vectors.astype(float)
    mean, deviation = measure.statistics.mean, measure.statistics.deviation
    differences = abs(vectors - query)
    match measure.metric:
        case "l1":
            return differences.sum(1)
        case "l0.2":
            return (differences**0.2).sum(1) ** 5
        case "l1_scaled":
            return (differences / deviation).sum(1)
        case "l2_scaled":
            return np.linalg.norm(differences / deviation, axis=1)
        case "fc3":
            ours, theirs = expit((query - mean) / deviation), expit((vectors - mean) / deviation)
            return len(query) - (np.minimum(ours, theirs).sum(1) - 3 * abs(ours - theirs).sum(1))
        case "kl":
            ours, theirs = query + 1e-5, vectors + 1e-5
            return (ours * np.log(ours / theirs)).sum(1).clip(0)
        case "cosine" if measure.colour is None:
            return 1 - vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)
        case "cosine":
            ends = np.cumsum([measure.descriptor.shade_size, measure.descriptor.colour_size])[::-1]
            pattern, colour, shade = np.split(differences, len(query) - ends, axis=1)
            colour = np.log(1 + (colour**2).sum(1) / 2 / 0.03) / np.log(1 + 1 / 0.03)
            if shade.size:
                lightness, a, b = 128 * shade[:, :3].T
                chroma = np.hypot(a, 0.55 * b).clip(0, np.where(shade[:, 3] > 0.5, 3, np.inf))
                colour = (
                    0.7 * colour
                    + 0.11 * np.log(1 + (chroma / 1.3) ** 2)
                    + 0.025 * np.log(1 + (lightness / 5) ** 2)
                )
            return (1 - measure.colour / 2) * (pattern**2).sum(1) / 2 + measure.colour / 2 * colour


def ranking(query, rows):
    """(image, material, distance) of the best image of each of the k nearest materials."""
    distances = np.mean([dissimilarity(query.measure, shot, rows.vectors) for shot in query.vectors], 0)
    allowed = None if query.materials is None else set(query.materials.tolist())
    best = {}
    for row in np.lexsort((rows.images, distances)):
        material = int(rows.materials[row])
        if material != query.exclude and (allowed is None or material in allowed):
            best.setdefault(material, (int(rows.images[row]), material, distances[row]))
        if len(best) == query.k:
            break
    return list(best.values())


def like(descriptor, count, seed=0):
    """Vectors of a descriptor's kind, which vary along eight directions and a little along the others."""
    mean, deviation = prior(descriptor.name)
    directions = np.random.default_rng(0).normal(size=(8, descriptor.size)) / 8**0.5
    random = np.random.default_rng([1, seed])
    spread = random.normal(size=(count, 8)) @ directions + 0.1 * random.normal(size=(count, descriptor.size))
    vectors = mean + deviation * spread
    if descriptor.metric == "kl":
        vectors = abs(vectors) / abs(vectors).sum(1, keepdims=True)
    if descriptor.metric == "cosine":
        descriptor.split(vectors).shade[:, 3:] = random.random((count, 1)) < 0.1  # Monochrome.
        for part in descriptor.split(vectors)[:2]:
            part /= np.linalg.norm(part, axis=1, keepdims=True)
    return descriptor.rounded(vectors.astype(np.float32))


def as_stored(descriptor, vectors, seed=0):
    """Each vector followed by as many others as an image has, which lean toward another pattern."""
    leaning = (
        like(descriptor, len(vectors), 1000 * seed + 999 - at) for at in range(1, descriptor.stored_vectors)
    )
    blends = (
        [descriptor.blend([one, one, other]) for one, other in zip(vectors, others, strict=True)]
        for others in leaning
    )
    return np.hstack([vectors, *blends])
