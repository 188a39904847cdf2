version: "@VERSION@"
description: A secure channel for tiny devices
license: Apache-2.0
dependencies:
  idf: ">=5.0"
