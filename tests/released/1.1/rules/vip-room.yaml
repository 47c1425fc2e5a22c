name: vip-room
extends: from-oasis.yaml
paytable: vip.yaml
