package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pkg/sftp"

	"github.com/mathclaim/mcl/object"
)

// codeNoSSH means that the ssh program did not start.
const codeNoSSH = "no_ssh"

// An sshHost speaks SFTP through the user's own ssh, so their configuration,
// keys, agent and known hosts apply, and no shell on the host sees the path.
type sshHost struct {
	client  *sftp.Client
	command *exec.Cmd
	pipes   []io.Closer
	root    string
}

func sshDialer(location, host, port, root string) (dialer, error) {
	// ssh would take a leading dash for an option, and may hand the host to a shell.
	unsafe := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@:+%", r)
	}
	if strings.HasPrefix(host, "-") || strings.Contains(host, "@-") || strings.ContainsFunc(host, unsafe) {
		return nil, badLocation(location, "that is no host name")
	}
	if root == "" {
		return nil, badLocation(location, "it names no folder on the host")
	}
	var arguments []string
	if port != "" {
		arguments = []string{"-p", port}
	}
	arguments = append(arguments, "-oForwardAgent=no", "-oForwardX11=no", "-oClearAllForwardings=yes", "-oRemoteCommand=none", "-T", "-s", "--", host, "sftp")
	return func(ctx context.Context, options Options) (files, error) {
		program := options.SSH
		if len(program) == 0 {
			program = []string{"ssh"}
		}
		return dialSSH(exec.CommandContext(ctx, program[0], slices.Concat(program[1:], arguments)...), strings.TrimPrefix(root, "~/"))
	}, nil
}

// A transcript keeps the start of what ssh says, for an error message.
type transcript struct{ text []byte }

func (t *transcript) Write(p []byte) (int, error) {
	t.text = append(t.text, p[:min(len(p), 1000-len(t.text))]...)
	return len(p), nil
}

func dialSSH(command *exec.Cmd, root string) (files, error) {
	var said transcript
	command.Stderr, command.WaitDelay = &said, time.Second
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, object.Errorf(object.Unknown, codeNoSSH, "ssh did not start: %w", err).
			WithRemedy("install OpenSSH, or name another client in MCL_SSH_COMMAND")
	}
	host := &sshHost{command: command, pipes: []io.Closer{requests, replies}, root: root}
	if host.client, err = sftp.NewClientPipe(replies, requests); err != nil {
		_ = host.Close()
		if words := strings.Fields(string(said.text)); len(words) > 0 {
			return nil, fmt.Errorf("ssh says: %s", strings.Join(words, " "))
		}
		return nil, err
	}
	return host, nil
}

// cutOff ends the connection, since an SFTP call takes no context.
func (h *sshHost) cutOff() {
	for _, pipe := range h.pipes {
		_ = pipe.Close()
	}
	_ = h.command.Process.Kill()
}

func (h *sshHost) Close() error {
	defer time.AfterFunc(2*time.Second, h.cutOff).Stop()
	_ = h.pipes[0].Close()
	_ = h.command.Wait() // every write was acknowledged, so how ssh ends does not matter
	return nil
}

type sshFile struct {
	*sftp.File
	unwatch func() bool
}

func (f sshFile) Close() error {
	defer f.unwatch()
	return f.File.Close()
}

func (h *sshHost) open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	unwatch := context.AfterFunc(ctx, h.cutOff)
	file, err := h.client.Open(path.Join(h.root, name))
	if err == nil {
		_, err = file.Seek(offset, io.SeekStart)
	}
	if err != nil {
		unwatch()
		return nil, err
	}
	return sshFile{file, unwatch}, nil
}

func (h *sshHost) put(ctx context.Context, name string, content io.ReadSeeker, _ int64) error {
	defer context.AfterFunc(ctx, h.cutOff)()
	target := path.Join(h.root, name)
	if err := h.client.MkdirAll(path.Dir(target)); err != nil {
		return err
	}
	partial := partialName(target)
	file, err := h.client.Create(partial)
	if err != nil {
		return err
	}
	_, err = file.ReadFromWithConcurrency(content, 0)
	if _, canSync := h.client.HasExtension("fsync@openssh.com"); canSync && err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = h.rename(partial, target)
	}
	if err != nil {
		_ = h.client.Remove(partial)
	}
	return err
}

func (h *sshHost) rename(from, to string) error {
	if _, replaces := h.client.HasExtension("posix-rename@openssh.com"); replaces {
		return h.client.PosixRename(from, to)
	}
	if err := unlessAbsent(h.client.Remove(to)); err != nil {
		return err
	}
	return h.client.Rename(from, to)
}

func (h *sshHost) list(ctx context.Context, dir string) ([]string, error) {
	defer context.AfterFunc(ctx, h.cutOff)()
	entries, err := h.client.ReadDir(path.Join(h.root, dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, unlessAbsent(err)
}

func (h *sshHost) remove(ctx context.Context, name string) error {
	defer context.AfterFunc(ctx, h.cutOff)()
	return unlessAbsent(h.client.Remove(path.Join(h.root, name)))
}
