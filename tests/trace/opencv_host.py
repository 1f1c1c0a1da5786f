"""Filters a picture with OpenCV, which opens OpenCL with dlopen."""

import hashlib

import cv2
import numpy as np

picture = cv2.UMat(np.random.default_rng(1).integers(0, 256, (96, 128, 3), np.uint8))
grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
smooth = cv2.bilateralFilter(grey, 5, 20, 20)
print(cv2.ocl.useOpenCL(), hashlib.sha256(smooth.get()).hexdigest())
