subdir('calibrate')
