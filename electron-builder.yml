appId: app.memdesk
productName: memdesk
artifactName: memdesk-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: electron/icons
icon: electron/icons/icon.png
files:
  - bin/**
  - dist/**
  - electron/icons/*.png
  - "!dist/client/**"
# Worker threads, WebAssembly and `memdesk mcp` all need real files.
asar: false
# Nothing is native, so there is nothing to rebuild.
npmRebuild: false
publish: null
electronFuses:
  # MCP clients and hooks run the command line through this binary.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true
mac:
  category: public.app-category.developer-tools
  target:
    - target: dmg
      arch: [arm64, x64]
win:
  target: nsis
nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true
linux:
  category: Development
  # /usr/bin/memdesk is left to the command line.
  executableName: memdesk-desktop
  # Not an AppImage: it moves at each start, which would break the settings of connected clients.
  target: tar.gz
