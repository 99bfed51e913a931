"""How large a change fools each shipped classifier: python -m tests.benchmarks.fooling [EXAMPLE…]"""

import sys

import numpy as np

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.engine.inference import predict
from nnplayground.explain.inside.fooling import attack_job

IMAGES = 100


def main(names):
    for name in names or ["draw", "convolution"]:
        now = api.load(name).checkpoint
        images = now.data.inputs("test")[:IMAGES]
        said = predict(now.network, images).argmax(axis=1)
        targets = (said + np.random.default_rng(0).integers(1, 10, IMAGES)) % 10
        attacks = [finish(attack_job(now.network, images[n], targets[n], n)) for n in range(IMAGES)]
        noisy = np.array([each.noisy_outputs[-1].argmax() for each in attacks])
        print(
            f"{name}: {sum(each.fooled for each in attacks)} of {IMAGES} fooled,",
            f"median size {np.median([each.sizes[-1] for each in attacks]):.3f};",
            f"noise changed {(noisy != said).sum()} answers, {(noisy == targets).sum()} to the chosen one",
        )


if __name__ == "__main__":
    main(sys.argv[1:])
