#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

bash ../hdfs/setup.sh
bash ../hdfs/install-jars.sh pom.xml hbase
