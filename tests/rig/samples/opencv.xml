<?xml version="1.0"?>
<opencv_storage>
<imageSize>640 480</imageSize>
<cameraMatrix type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <dt>d</dt>
  <data>
    500. 0. 322. 0. 502. 238. 0. 0. 1.</data></cameraMatrix>
<distCoeffs type_id="opencv-matrix">
  <rows>1</rows>
  <cols>5</cols>
  <dt>d</dt>
  <data>
    -0.2 0.05 0.001 -0.002 0.</data></distCoeffs>
</opencv_storage>
