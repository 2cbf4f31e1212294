"""Smooths the elevation grid that comes with Matplotlib, and draws it before and after in terrain.png."""

import sys

import numpy as np
import terrain
from matplotlib import cbook, colormaps
from matplotlib.colors import LightSource
from matplotlib.figure import Figure

STEPS = 200

before = np.load(str(cbook.get_sample_data("jacksboro_fault_dem.npz", asfileobj=False)))["elevation"].astype(float)

height = np.pad(before, terrain.smooth.halos["height"][:2])
terrain.smooth(height=height, spare=np.zeros_like(height), steps=STEPS, origin=(2, 2))
after = height[2:-2, 2:-2]

figure = Figure(figsize=(12, 5.5), layout="constrained")
roughness = []
for axes, title, grid in zip(figure.subplots(1, 2), ("Before", f"After {STEPS} steps"), (before, after), strict=True):
    roughness.append(np.sqrt(terrain.roughness(height=grid) / grid[1:-1, 1:-1].size))
    axes.imshow(LightSource().shade(grid, colormaps["gist_earth"], vmin=0, vmax=1100, blend_mode="soft", dx=75, dy=90))
    axes.set_title(f"{title}: roughness {roughness[-1]:.1f} m")
    axes.set_axis_off()
figure.savefig("terrain.png")

print(f"Wrote terrain.png. The roughness fell from {roughness[0]:.1f} m to {roughness[1]:.1f} m.")
if not (np.isclose(after.mean(), before.mean(), rtol=1e-12) and roughness[1] < roughness[0] / 2):
    sys.exit("The filter should keep the mean height, and halve the roughness.")
