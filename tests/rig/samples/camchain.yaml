cam0:
  camera_model: pinhole
  distortion_coeffs: [-0.02, 0.004, 0.0, 0.0]
  distortion_model: equidistant
  intrinsics: [200.0, 201.0, 318.0, 242.0]
  resolution: &size [640, 480]
cam1:
  T_cn_cnm1:
  - [0.6, 0.0, -0.8, 0.1]
  - [0.0, 1.0, 0.0, 0.0]
  - [0.8, 0.0, 0.6, 0.0]
  - [0.0, 0.0, 0.0, 1.0]
  camera_model: omni
  distortion_coeffs: [-0.1, 0.02, 0.001, -0.002]
  distortion_model: radtan
  intrinsics: [1.2, 450.0, 452.0, 321.0, 238.0]
  resolution: *size
cam2:
  T_cn_cnm1:
  - [1.0, 0.0, 0.0, 0.0]
  - [0.0, 0.8, 0.6, 0.0]
  - [0.0, -0.6, 0.8, 0.0]
  - [0.0, 0.0, 0.0, 1.0]
  camera_model: ds
  distortion_coeffs: []
  distortion_model: none
  intrinsics: [-0.2, 0.58, 160.0, 160.0, 320.0, 240.0]
  resolution: *size
