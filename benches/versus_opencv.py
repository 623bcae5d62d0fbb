"""Times and scores the presets beside OpenCV's fastest semi-global matcher, in one run.

pip install -r benches/requirements.txt
python benches/versus_opencv.py                     # a rendered scene
python benches/versus_opencv.py LEFT RIGHT TRUTH    # yours; truth as .pfm or KITTI's .png
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Map = NDArray[np.float32]
ROUNDS = 5
CALLS = 9


def example(name: str, *arguments: object) -> str:
    """Runs one of the project's examples, and returns what it printed."""
    manifest = Path(__file__).resolve().parent.parent / "Cargo.toml"
    command = ["cargo", "run", "-q", "--release", "--manifest-path", manifest, "--example", name]
    words = [str(word) for word in (*command, "--", *arguments)]
    done = subprocess.run(words, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(done.returncode)
    return done.stdout.decode()


def read(path: Path, flags: int) -> NDArray[np.generic]:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise SystemExit(f"error: cannot read {path}")
    return image


def read_disparity(path: Path) -> Map:
    """Pixels, with NaN at holes."""
    stored = read(path, cv2.IMREAD_UNCHANGED)
    values = stored.astype(np.float32)
    if stored.dtype == np.uint16:
        return np.where(values > 0, values / 256, np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def bad_percent(estimate: Map, truth: Map) -> tuple[float, float]:
    """Bad-1 and KITTI's D1, after each hole has taken the farther of its row's neighbours."""

    def carry(rows: Map) -> Map:
        known = np.where(np.isfinite(rows), np.arange(rows.shape[1]), 0)
        return np.take_along_axis(rows, np.maximum.accumulate(known, axis=1), axis=1)

    filled = np.fmin(carry(estimate), carry(estimate[:, ::-1])[:, ::-1])
    scored = np.isfinite(truth)
    error = np.nan_to_num(np.abs(filled - truth), nan=np.inf)[scored]
    return 100 * np.mean(error > 1), 100 * np.mean((error > 3) & (error > 0.05 * truth[scored]))


def opencv(left: Path, right: Path, levels: int) -> tuple[Map, float]:
    images = [read(path, cv2.IMREAD_GRAYSCALE).astype(np.uint8) for path in (left, right)]
    matcher = cv2.StereoSGBM.create(
        numDisparities=-(-levels // 16) * 16,
        blockSize=3,
        P1=72,
        P2=288,
        disp12MaxDiff=1,
        preFilterCap=63,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    times = []
    for _ in range(CALLS + 1):
        start = time.perf_counter()
        sixteenths = matcher.compute(images[0], images[1])
        times.append(1e3 * (time.perf_counter() - start))
    pixels = sixteenths.astype(np.float32) / 16
    return np.where(pixels >= 0, pixels, np.nan), statistics.median(times[1:])


def ours(preset: str, left: Path, right: Path, levels: int, out: Path) -> tuple[Map, float]:
    options = ["--preset", preset, "--max-disparity", levels - 1, "--repeat", CALLS, "--out", out]
    printed = example("disparity", left, right, *options)
    return read_disparity(out), float(re.findall(r"time_ms: (\S+)", printed)[0])


def compare(files: list[Path], levels: int, scratch: Path) -> None:
    if files:
        left, right, truth = files[0], files[1], read_disparity(files[2])
    else:
        example("render", "--width", 1242, "--height", 375, "--out", scratch)
        left, right = scratch / "im0.png", scratch / "im1.png"
        truth = read_disparity(scratch / "disp0GT.pfm")
        truth[read(scratch / "mask0nocc.png", cv2.IMREAD_GRAYSCALE) != 255] = np.nan

    # Taking turns spreads any change in the machine's load over all three.
    runs: dict[str, list[tuple[Map, float]]] = {"SGBM 3-way": [], "fast": [], "balanced": []}
    for _ in range(ROUNDS):
        for preset in ("fast", "balanced"):
            runs[preset].append(ours(preset, left, right, levels, scratch / "ours.pfm"))
        runs["SGBM 3-way"].append(opencv(left, right, levels))

    ms = {name: statistics.median(ms for _, ms in results) for name, results in runs.items()}
    print(f"OpenCV {cv2.__version__:8}{'ms':>8}{'speed':>8}{'bad-1 %':>9}{'D1 %':>8}")
    for name, results in runs.items():
        bad, d1 = bad_percent(results[0][0], truth)
        print(f"{name:15}{ms[name]:8.1f}{ms['SGBM 3-way'] / ms[name]:8.2f}{bad:9.2f}{d1:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, help="LEFT RIGHT TRUTH")
    parser.add_argument("--levels", type=int, default=128, help="disparities to try, from 0")
    arguments = parser.parse_args()
    if len(arguments.files) not in (0, 3):
        parser.error("give LEFT RIGHT TRUTH, or no files")
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.files, arguments.levels, Path(scratch))


if __name__ == "__main__":
    main()
