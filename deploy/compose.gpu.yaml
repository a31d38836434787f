# Gives the embedding service the host's render device. See docs/setup.md.
services:
  embedding:
    devices: [/dev/dri/renderD128]
    group_add: ["${S3RM_RENDER_GROUP:?Set it to the output of stat -c %g /dev/dri/renderD128}"]
