# scripts/dist.sh runs nfpm in the unpacked Linux archive, and sets the variables.
name: tenterhook
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: The Tenterhook project
homepage: https://github.com/tenterhook/tenterhook
license: Apache-2.0
description: |
  review and sandbox the hooks that coding agents run
  Tenterhook installs coding-agent plugins, and runs a hook only after you have
  approved it: as a WebAssembly module in a sandbox, or as a process in a
  cleared environment. It has a desktop app and a command line.
# All are for the window. It loads the last five at run time, so ldd does not list them.
depends:
  - libc6 (>= ${GLIBC})
  - libgl1
  - libx11-6
  - libxcursor1
  - libxi6
  - libxinerama1
  - libxrandr2
  - libxxf86vm1
recommends:
  - git
contents:
  - {src: bin, dst: /usr/bin, type: tree}
  - {src: share, dst: /usr/share, type: tree}
