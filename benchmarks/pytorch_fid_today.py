"""pytorch-fid under SciPy 1.18, whose ``sqrtm`` no longer takes an argument that it passes.

Run as a script, this is pytorch-fid's command line.
"""

from typing import Any

import scipy.linalg
from scipy.linalg import sqrtm


def sqrtm_as_before(matrix: Any, disp: bool = True) -> Any:
    return sqrtm(matrix) if disp else (sqrtm(matrix), None)


if __name__ == "__main__":
    from pytorch_fid.fid_score import main

    scipy.linalg.sqrtm = sqrtm_as_before
    main()
