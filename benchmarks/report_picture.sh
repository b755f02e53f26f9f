#!/bin/sh
# Photograph the top of a study's report: sh benchmarks/report_picture.sh REPORT.html [PICTURE.png] [HEIGHT]
set -eu
# Chromium's sandbox refuses to start as root, as in most containers. The page runs no script.
chromium --headless --no-sandbox --hide-scrollbars --force-device-scale-factor=1.5 --window-size="1120,${3:-1300}" \
    --screenshot="$(realpath "${2:-docs/report.png}")" "file://$(realpath "$1")"
