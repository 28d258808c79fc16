# Puts `dotnet` on the path, and installs it with micromamba if there is none. Source this file.
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

# Version 8 includes all that these projects refer to, so nothing is fetched from NuGet.
if [[ $(dotnet --list-sdks 2>/dev/null | tail -n 1) != 8.* ]]; then
  sdk=${XDG_CACHE_HOME:-$HOME/.cache}/ordain/dotnet-8.0.408
  export DOTNET_ROOT=$sdk/lib/dotnet
  export PATH=$DOTNET_ROOT:$PATH
  [[ -x $DOTNET_ROOT/dotnet ]] || micromamba create -qy -p "$sdk" -c conda-forge dotnet-sdk=8.0.408
fi
