roots = [meson.project_source_root(), meson.project_build_root()]
products = [clstitch_command, embed_example, own_context_example, plugin, recording_plugin]

test('manual-commands', peer_python, args: ['-B', files('commands.py')] + roots, env: command_env,
  depends: products, protocol: 'tap', timeout: 600, suite: 'manual')
test('manual-pipelines', peer_python, args: ['-B', files('pipelines.py')] + roots, env: command_env,
  depends: products, timeout: 600, suite: 'manual')

reference = executable('reference', 'reference.c', dependencies: gst_dep)
reference_page = meson.project_source_root() / 'docs' / 'elements.md'
test('manual-reference', reference, args: reference_page, env: test_env, depends: plugin,
  suite: 'manual')
run_target('update-reference', command: [reference, '--write', reference_page], env: test_env,
  depends: plugin)
