#!/bin/sh
# Gradescope runs this once, when it builds the autograder. Add your course's compilers here.
set -eu
apt-get update
apt-get install -y gcc g++ python3
chmod +x /autograder/source/runner
