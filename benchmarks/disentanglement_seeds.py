"""Does the score tell a renderer from the same renderer with mixed latents?

Both distances were tuned on other shapes, the ell and the flag among them.
"""

import argparse

import numpy as np
from scipy.stats import ortho_group

import geneval_lite as ge
from geneval_lite.course import sprites

SHAPES = ("arrow", "heart", "wedge", "hook", "tee", "stairs", "key")


def trial(shape: str, seed: int, options: argparse.Namespace) -> list[ge.Disentanglement]:
    """The renderer plain, and then mixed by a random orthogonal matrix."""
    random = np.random.default_rng([SHAPES.index(shape), seed, 1])
    plain, turn = sprites.generator(shape), ortho_group.rvs(4, random_state=random)
    generators = [plain] if options.plain_only else [plain, lambda z: plain(z @ turn)]
    settings = {"distance": options.distance, "samples": options.samples, "rng": random}
    return [ge.disentanglement_score(generate, 4, **settings) for generate in generators]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--distance", choices=["euclidean", "geodesic"], default="euclidean")
    parser.add_argument("--samples", type=int, help="by default, that of the distance")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--plain-only", action="store_true", help="leave out the mixtures")
    options = parser.parse_args()
    print("| Shape | Plain μ | Above its null | Mixed μ | Plain beats mixed |")
    print("|---" * 5 + "|")
    for shape in options.shapes:
        plain, *mixed = zip(*(trial(shape, s, options) for s in range(options.seeds)), strict=True)
        cells = [shape]
        for results in (plain, *mixed):
            scores = np.array([result.score for result in results])
            rivals = [result.null if results is plain else result.score for result in results]
            wins = sum(ours.score > rival for ours, rival in zip(plain, rivals, strict=True))
            cells += [f"{scores.mean():.2f} ± {scores.std(ddof=1):.2f}", f"{wins}/{options.seeds}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
