#!/bin/sh
# Process 1 of the guest. It starts containerd, and then runs what the tests send: see guest.js.
export PATH=/usr/bin:/bin
# Memory is cheap here, and emulated garbage collection is not.
export GOGC=400
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t tmpfs run /run
mkdir /dev/pts /dev/shm
mount -t devpts pts /dev/pts
mount -t cgroup2 cgroup /sys/fs/cgroup
mount --make-rshared /
for module in /modules/*; do insmod "$module"; done

hostname guest
ip link set lo up
ip link set eth0 up
ip addr add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2

containerd >/var/log/containerd.log 2>&1 &
until ctr -n k8s.io images import /image.tar; do sleep 1; done

# Each line in is a script in base64. Each line out is an exit code, and the output in base64.
exec <>/dev/ttyS1 >&0
stty raw -echo
echo 0
while read -r script; do
  echo "$script" | base64 -d >/run/script
  sh /run/script </dev/null >/run/output 2>&1
  echo "$? $(base64 -w0 /run/output)"
done
