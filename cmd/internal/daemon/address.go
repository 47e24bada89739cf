package daemon

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// maxRuntimeDir keeps a socket's path within the 104 bytes that macOS allows.
const maxRuntimeDir = 70

// socketPath returns where the daemon of a store listens. The empty root has
// a daemon too, for checks that need no store. The socket is not in the
// store, whose path may be too long or on a network disk.
func socketPath(root workspace.Root) (string, error) {
	dir := os.Getenv("MCL_RUNTIME_DIR")
	if dir == "" || len(dir) > maxRuntimeDir {
		dir = filepath.Join(tempDir(), fmt.Sprintf("mcl-%d", os.Getuid()))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !isPrivate(info) {
		return "", object.Errorf(object.Unknown, "unsafe_runtime_dir", "%s is not a folder of yours alone", dir).
			WithRemedy("set MCL_RUNTIME_DIR to one that is")
	}
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(dir, hex.EncodeToString(sum[:10])+".sock"), nil
}

// build tells this program from any other, even another build of one version.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return porcelain.Version
	}
	return fmt.Sprintf("%s %d %d", porcelain.Version, info.Size(), info.ModTime().UnixNano())
})
