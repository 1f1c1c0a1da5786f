#!/usr/bin/python3
"""An application to trace: it finds the edges in ten noisy frames with OpenCV."""

import os

import cv2
import numpy as np

# Otherwise OpenCV uses OpenCL only on a GPU.
os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:0")

for frame in np.random.default_rng(1).integers(0, 256, (10, 240, 512, 3), np.uint8):
    grey = cv2.cvtColor(cv2.UMat(frame), cv2.COLOR_BGR2GRAY)
    smooth = cv2.bilateralFilter(grey, 9, 30, 5)
    edges = cv2.Laplacian(smooth, cv2.CV_8U).get()
print(f"The last frame's edges average {edges.mean():.1f}.")
