calibrate_tests = {}
foreach name, sources : {
  'generated': files('generated.c', 'scene.c'),
  'photographs': files('photographs.c'),
  'crop': files('crop.c'),
}
  calibrate_tests += {name: executable('test-calibrate-' + name, sources,
    dependencies: [calibrate_dep, core_support_dep])}
  test('calibrate-' + name, calibrate_tests[name], args: seeded, env: test_env, protocol: 'tap',
    timeout: 300, suite: name == 'crop' ? 'host' : 'calibrate')
endforeach

# The sanitizers run the host suite. They slow correlation down fifteen times, so it has only these.
foreach name : ['tells-two-lenses-apart', 'refuses-a-blank-sphere']
  test('calibrate-' + name, calibrate_tests['generated'], args: seeded + ['-p', '/calibrate/' + name],
    env: test_env, protocol: 'tap', timeout: 300, suite: 'host')
endforeach
