"""The dissimilarities and the ranking as they are defined, in double precision."""

import numpy as np
from scipy.special import expit

from app.features.priors import prior


def dissimilarity(measure, query, vectors):
    """From one vector to each of several."""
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
        case "cosine":
            cut, share = len(query) - measure.descriptor.colour_size, measure.colour / 2
            pattern, colour = ((part**2).sum(1) / 2 for part in np.split(differences, [cut], axis=1))
            return (1 - share) * pattern + share * np.log(1 + colour / 0.03) / np.log(1 + 1 / 0.03)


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
        for part in np.split(vectors, [descriptor.size - descriptor.colour_size], axis=1):
            part /= np.linalg.norm(part, axis=1, keepdims=True)
    return descriptor.rounded(vectors.astype(np.float32))
