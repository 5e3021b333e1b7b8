foreach name, sources : {
  'generated': files('generated.c', 'scene.c'),
  'photographs': files('photographs.c'),
  'crop': files('crop.c'),
}
  test('calibrate-' + name,
    executable('test-calibrate-' + name, sources, dependencies: [calibrate_dep, core_support_dep]),
    args: seeded, env: test_env, protocol: 'tap', timeout: 300,
    suite: name == 'photographs' ? 'photographs' : 'host')
endforeach
