project('scale', 'c', default_options: ['c_std=c11', 'warning_level=3', 'werror=true'])

cc = meson.get_compiler('c')
assert(cc.has_argument('-ffp-contract=off') and not cc.has_argument('-fbogus'))
assert(cc.has_function('printf') and cc.sizeof('_Float16') == 2)

scale = shared_library('scale', 'scale.c', dependencies: cc.find_library('m'))
executable('main', 'main.c', 'twice.S', link_with: scale, dependencies: dependency('threads'), pie: true)
