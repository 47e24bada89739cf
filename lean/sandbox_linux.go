//go:build amd64 || arm64

package lean

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A sandbox is what this machine offers to confine a process with. Landlock, or
// else bubblewrap, keeps it from files; seccomp keeps it from the network and
// from other processes. None of them needs privileges.
type sandbox struct {
	landlock   int // the ABI version, or 0
	bubblewrap string
	seccomp    bool
}

var bestSandbox = sync.OnceValue(func() sandbox {
	_, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	box := sandbox{seccomp: err == nil}
	if abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 {
		box.landlock = int(abi)
	} else {
		box.bubblewrap = workingBubblewrap()
	}
	return box
})

func bestIsolation() isolation { return bestSandbox().isolation() }

var bubblewrapFlags = []string{"--unshare-user-try", "--unshare-net", "--unshare-ipc", "--cap-drop", "ALL"}

func workingBubblewrap() string {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return ""
	}
	if _, err := briefOutput(path, append(bubblewrapFlags, "--ro-bind", "/", "/", path, "--version")...); err != nil {
		return ""
	}
	return path
}

func (s sandbox) isolation() isolation {
	var layers []string
	switch {
	case s.landlock > 0:
		layers = append(layers, "landlock")
	case s.bubblewrap != "":
		layers = append(layers, "bubblewrap")
	}
	files := len(layers) > 0
	if s.seccomp {
		layers = append(layers, "seccomp")
	}
	name := strings.Join(append(layers, "rlimits"), "+")
	if !files {
		name += ", with no limit on files"
	}
	return isolation{name: name, full: files && s.seccomp}
}

// readable lists all that a helper may read. The system's libraries are there for the toolchain's SAT solver.
func readable(l launch) []string {
	paths := []string{
		l.helper, l.env.Toolchain.bin(), filepath.Dir(l.env.Toolchain.lib()),
		"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom",
	}
	for _, library := range l.env.Libraries {
		if dir, err := filepath.Abs(library.Dir); err == nil {
			paths = append(paths, dir)
		}
	}
	return paths
}

// wrapper returns the command that the helper runs under, if any.
func (s sandbox) wrapper(l launch) []string {
	if s.bubblewrap == "" {
		return nil
	}
	argv := append([]string{s.bubblewrap}, bubblewrapFlags...)
	for _, path := range readable(l) {
		argv = append(argv, "--ro-bind-try", path, path)
	}
	return append(argv, "--dev-bind", "/dev/null", "/dev/null", "--dev-bind", "/dev/urandom", "/dev/urandom",
		"--symlink", l.helper, "/proc/self/exe", "--bind", l.scratch, l.scratch, "--remount-ro", "/", "--chdir", l.scratch, "--")
}

const (
	readFiles  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	writeFiles = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	useFolders = unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR
)

// ruleset returns Landlock rules under which the environment can be read and only scratch be written.
func (s sandbox) ruleset(l launch, scratch string) (*os.File, error) {
	// Whatever a ruleset handles and does not grant is denied, so it handles all that this kernel knows.
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1}
	if s.landlock >= 3 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if s.landlock >= 4 {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if s.landlock >= 6 {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, errno
	}
	rules := os.NewFile(fd, "landlock")
	err := errors.Join(grant(rules, scratch, writeFiles&attr.Handled_access_fs, useFolders), grant(rules, os.DevNull, writeFiles&attr.Handled_access_fs, 0))
	for _, path := range readable(l) {
		err = errors.Join(err, grant(rules, path, readFiles, unix.LANDLOCK_ACCESS_FS_READ_DIR))
	}
	if err != nil {
		closeAll(rules)
		return nil, err
	}
	return rules, nil
}

// grant adds a rule for path. What is not there needs no rule.
func grant(rules *os.File, path string, access, folderAccess uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		access |= folderAccess
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}

	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules.Fd(), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return &os.PathError{Op: "landlock", Path: path, Err: errno}
	}
	return nil
}
