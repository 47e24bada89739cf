package lean

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/mathclaim/mcl/object"
)

// installedMark is written last, so that an interrupted installation is never used.
const installedMark = ".mcl-installed"

var installable = regexp.MustCompile(`^(v?\d+\.\d+\.\d+(-\w+)?|stable|beta|nightly[\w-]*|\w[\w.-]*/[\w.-]+:[\w.-]+)$`)

// Install returns the toolchain that [Find] gives for dir, and first installs
// it if it is missing: with elan, else with micromamba, mamba or conda. The
// installer's output goes to progress. No shell file is touched.
func Install(ctx context.Context, dir string, getenv func(string) string, progress io.Writer) (Toolchain, error) {
	toolchain, err := Find(dir, getenv)
	if err == nil || getenv("MCL_LEAN") != "" {
		return toolchain, err
	}
	if progress == nil {
		progress = io.Discard
	}
	asked := openElan(getenv).pinFor(dir, getenv)
	if asked.isPath() {
		return Toolchain{}, err
	}
	pin := asked.name
	if pin != "" && !installable.MatchString(pin) {
		return Toolchain{}, object.Errorf(object.BadInput, CodeNoLean, "%q is neither a linked toolchain nor a release of Lean", pin).
			WithRemedy("give a release such as %s or v4.34.0-rc1, or stable, or nightly-YYYY-MM-DD", testedVersion)
	}
	if err := refuseOld(versionOf(pin)); err != nil {
		return Toolchain{}, err
	}
	err = noInstaller(pin)
	if elan := findElan(getenv); elan != "" {
		err = runInstaller(ctx, getenv, progress, elan, "toolchain", "install", elanName(pin))
	}
	if conda := findConda(getenv); err != nil && ctx.Err() == nil && conda != "" && condaRoot(pin, getenv) != "" {
		err = installWithConda(ctx, conda, pin, getenv, progress)
	}
	if err != nil {
		return Toolchain{}, err
	}
	return Find(dir, getenv)
}

func noInstaller(pin string) error {
	command := "curl -sSf https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --no-modify-path --default-toolchain " + elanName("")
	if runtime.GOOS == "windows" {
		command = "curl -O --location https://elan.lean-lang.org/elan-init.ps1; powershell -ExecutionPolicy Bypass -f elan-init.ps1"
	}
	installers := "elan"
	if releaseNumber.MatchString(versionOf(pin)) {
		installers += ", micromamba, mamba or conda"
	}
	return object.Errorf(object.Unknown, CodeNoLean, "Lean %s is not installed, and there is no %s to install it", versionOf(pin), installers).
		WithRemedy("run `%s`, then try again", command)
}

func findElan(getenv func(string) string) string {
	if elan := lookPath("elan", getenv); elan != "" {
		return elan
	}
	return lookPath("elan", func(string) string { return filepath.Join(folderFrom(getenv, "ELAN_HOME", ".elan"), "bin") })
}

func findConda(getenv func(string) string) string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path := lookPath(name, getenv); path != "" {
			return path
		}
	}
	return ""
}

// condaRoot is where a numbered release is installed from conda-forge.
func condaRoot(pin string, getenv func(string) string) string {
	data := folderFrom(getenv, "XDG_DATA_HOME", ".local", "share")
	if data == "" || !releaseNumber.MatchString(versionOf(pin)) {
		return ""
	}
	return filepath.Join(data, "mcl", "toolchains", versionOf(pin))
}

func completedInstall(pin string, getenv func(string) string) string {
	root := condaRoot(pin, getenv)
	if _, err := os.Stat(filepath.Join(root, installedMark)); err != nil {
		return ""
	}
	return root
}

func installWithConda(ctx context.Context, conda, pin string, getenv func(string) string, progress io.Writer) error {
	root := condaRoot(pin, getenv)
	unlock, err := lockFile(ctx, root+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if _, ok := inspect(completedInstall(pin, getenv)); ok {
		return nil
	}
	// A conda prefix holds its own path, so it cannot be built aside and renamed.
	if err := os.RemoveAll(root); err != nil {
		return err
	}
	err = runInstaller(ctx, getenv, progress, conda,
		"create", "--yes", "--prefix", root, "--override-channels", "--channel", "conda-forge", "lean4="+versionOf(pin))
	if err != nil {
		_ = os.RemoveAll(root) // Without its mark the folder is ignored anyway.
		return err
	}
	return os.WriteFile(filepath.Join(root, installedMark), nil, 0o600)
}

func runInstaller(ctx context.Context, getenv func(string) string, progress io.Writer, program string, args ...string) error {
	_, _ = fmt.Fprintf(progress, "Installing Lean with %s (about 4 GB on disk).\n", filepath.Base(program))
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = progress, progress, os.Environ()
	for _, name := range []string{"HOME", "PATH", "ELAN_HOME"} {
		if value := getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if err := cmd.Run(); err != nil {
		return object.Errorf(object.Unknown, CodeNoLean, "%s could not install Lean: %w", filepath.Base(program), err).
			WithRemedy("check its output, the network and the free disk space, then run `mcl toolchain install` again").WithRetry()
	}
	return nil
}
