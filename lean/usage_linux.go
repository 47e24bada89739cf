package lean

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// statusBytes adds up some of the sizes in a process's status file.
func statusBytes(pid int, fields ...string) int64 {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	var total int64
	for _, field := range fields {
		_, rest, _ := bytes.Cut(status, []byte("\n"+field+":"))
		number, _, _ := bytes.Cut(rest, []byte("kB"))
		kib, _ := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
		total += kib << 10
	}
	return total
}

// privateMemory leaves out mapped files, which every process shares.
func privateMemory(pid int) int64 { return statusBytes(pid, "RssAnon", "RssShmem", "VmSwap") }

// cpuTime is the processor time of a process's threads, and of the programs that it has waited for.
func cpuTime(pid int) time.Duration {
	const scheduledTime, tick = 2, 10 * time.Millisecond
	var own unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|scheduledTime), &own) // One that has gone has used no more.
	total := time.Duration(own.Nano())
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 14 {
		for _, waited := range fields[13:15] {
			ticks, _ := strconv.ParseInt(string(waited), 10, 64)
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// descendants lists the other processes in the group that leader heads, which none of them can leave.
func descendants(leader int) []int {
	entries, _ := os.ReadDir("/proc")
	var members []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != leader {
			if group, err := unix.Getpgid(pid); err == nil && group == leader {
				members = append(members, pid)
			}
		}
	}
	return members
}

// restrict has the kernel back up the limits that are watched from outside. A
// checker serves again under other limits, so only a worker's are made final.
func restrict(pid int, limits Limits, r role) error {
	set := func(resource int, value int64) error {
		var limit unix.Rlimit
		if err := unix.Prlimit(pid, resource, nil, &limit); err != nil {
			return err
		}
		limit.Cur = min(limit.Max, uint64(max(value, 0)))
		if r == worker {
			limit.Max = limit.Cur
		}
		return unix.Prlimit(pid, resource, &limit, nil)
	}
	// RLIMIT_DATA counts address space that is reserved and never used: thread stacks and the allocator's arenas.
	const reserved = 24*threadStack + 2<<30
	err := errors.Join(set(unix.RLIMIT_CORE, 0), set(unix.RLIMIT_FSIZE, maxScratch), set(unix.RLIMIT_NOFILE, 1024),
		set(unix.RLIMIT_DATA, statusBytes(pid, "VmData")+min(limits.Memory, 1<<50)+reserved))
	if r == worker {
		err = errors.Join(err, set(unix.RLIMIT_CPU, int64(limits.Timeout/time.Second+1)*leanThreads))
	}
	return err
}

// defaultMemoryCap is half of the machine's memory.
func defaultMemoryCap() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 4 << 30
	}
	return int64(info.Totalram) * int64(info.Unit) / 2
}
