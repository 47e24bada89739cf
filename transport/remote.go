// Package transport keeps packs on a remote: a folder, an SSH host, an S3
// bucket or, for reading, any static web server.
//
// A remote is plain files, and needs no mcl and no lock. A push writes its
// packs, then a record of itself, then a marker that makes it a head. Records
// never change and name the heads they follow, so pushes that race are both
// kept, and an interrupted one is invisible.
//
// Nothing read from a remote is trusted here. Whoever fetches checks it.
package transport

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"runtime"
	"strings"
	"time"

	"github.com/mathclaim/mcl/object"
)

// codeRemoteRefused means that the remote denied access.
const codeRemoteRefused = "remote_refused"

// CodeUnreachable means that the remote could not be reached, or failed during a transfer.
const CodeUnreachable = "remote_unreachable"

// files is what a remote's storage must do. Names are slash-separated.
type files interface {
	// open reads from offset on. An absent file is [fs.ErrNotExist].
	open(ctx context.Context, name string, offset int64) (io.ReadCloser, error)
	io.Closer
}

type writableFiles interface {
	files
	// put makes the file appear whole, in place of any other, or not at all.
	put(ctx context.Context, name string, content io.ReadSeeker, size int64) error
	// list returns the names in a folder; none if it is absent.
	list(ctx context.Context, folder string) ([]string, error)
	// remove succeeds for an absent file too.
	remove(ctx context.Context, name string) error
}

// Options configure [Dial].
type Options struct {
	// Progress, if set, is told of bytes as they travel.
	Progress func(bytes int64)
	// SSH is the command that reaches an SSH host. The default is ssh.
	SSH []string
	// Stall is how long a transfer may stand still. The default is two minutes.
	Stall time.Duration
	// Wait, if set, is given each operation on the remote to run, so that the caller can let go of what it holds meanwhile.
	Wait func(operation func() error) error
}

// A Remote is an open connection. It is not for concurrent use.
type Remote struct {
	location string
	options  Options
	files    files
	pushes   map[PushID]*Push
}

// IsFolder reports whether a location is a path on this machine.
func IsFolder(location string) bool {
	_, _, isSCP := cutSCP(location)
	return !isSCP && !strings.Contains(location, "://")
}

// cutSCP reads [user@]host:path, as git and scp do.
func cutSCP(location string) (host, path string, ok bool) {
	host, path, ok = strings.Cut(location, ":")
	isDrive := len(host) == 1 && runtime.GOOS == "windows"
	return host, path, ok && host != "" && !isDrive && !strings.ContainsAny(host, `/\`) && !strings.HasPrefix(path, "//")
}

// Redact returns a location without its password, for showing.
func Redact(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	if !isURL || at < 0 || strings.EqualFold(scheme, "ssh") && !strings.Contains(authority[:at], ":") {
		return location
	}
	return scheme + "://" + rest[at+1:]
}

type dialer func(context.Context, Options) (files, error)

// CheckLocation refuses a location that [Dial] could not use. It contacts nothing.
func CheckLocation(location string) error {
	_, err := parseLocation(location)
	return err
}

func badLocation(location, why string) error {
	return object.Errorf(object.BadInput, codeInvalidRemote, "%q cannot be a remote: %s", Redact(location), why).
		WithRemedy("give a folder, host:path, ssh://host/path, https://host/path or s3://bucket/path")
}

func parseLocation(location string) (dialer, error) {
	if strings.TrimSpace(location) == "" {
		return nil, badLocation(location, "it is empty")
	}
	if host, path, ok := cutSCP(location); ok {
		return sshDialer(location, host, "", path)
	}
	if IsFolder(location) {
		return folderDialer(location), nil
	}
	address, err := url.Parse(location)
	if err != nil {
		return nil, badLocation(location, "it is not a URL")
	}
	if address.Scheme != "file" && address.Hostname() == "" {
		return nil, badLocation(location, "it names no host")
	}
	switch address.Scheme {
	case "file":
		if address.Host != "" && address.Host != "localhost" || address.Path == "" {
			return nil, badLocation(location, "a file URL starts with file:///")
		}
		if runtime.GOOS == "windows" {
			return folderDialer(strings.TrimPrefix(address.Path, "/")), nil
		}
		return folderDialer(address.Path), nil
	case "ssh":
		host := address.Hostname()
		if address.User != nil {
			host = address.User.Username() + "@" + host
		}
		path := address.Path
		if strings.HasPrefix(path, "/~/") {
			path = path[1:]
		}
		return sshDialer(location, host, address.Port(), path)
	case "http", "https":
		return webDialer(address), nil
	case "s3":
		return s3Dialer(address)
	}
	return nil, badLocation(location, "mcl does not speak "+address.Scheme)
}

// Dial opens a remote. It need not exist yet. Close it when done.
func Dial(ctx context.Context, location string, options Options) (*Remote, error) {
	dial, err := parseLocation(location)
	if err != nil {
		return nil, err
	}
	if options.Stall == 0 {
		options.Stall = 2 * time.Minute
	}
	if options.Progress == nil {
		options.Progress = func(int64) {}
	}
	if options.Wait == nil {
		options.Wait = func(operation func() error) error { return operation() }
	}
	r := &Remote{location: Redact(location), options: options, pushes: map[PushID]*Push{}}
	if err := options.Wait(func() (err error) { r.files, err = dial(ctx, options); return err }); err != nil {
		return nil, r.failed(ctx, err)
	}
	return r, nil
}

// String returns the remote's location, without any password.
func (r *Remote) String() string { return r.location }

// Close ends the connection.
func (r *Remote) Close() error { return r.files.Close() }

// CheckWritable refuses the kind of remote that cannot be pushed to.
func (r *Remote) CheckWritable() error {
	if _, writable := r.files.(writableFiles); writable {
		return nil
	}
	return object.Errorf(object.BadInput, CodeReadOnly, "%s is a web address, which can only be read", r).
		WithObject(r.location).WithRemedy("push to the folder, SSH host or bucket that the server shows")
}

func (r *Remote) failed(ctx context.Context, err error) error {
	var known *object.Error
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, fs.ErrPermission):
		return object.Errorf(object.Unknown, codeRemoteRefused, "%s refused: %w", r, err).
			WithObject(r.location).WithRemedy("check your credentials and the remote's permissions")
	}
	return object.Errorf(object.Unknown, CodeUnreachable, "the transfer with %s failed: %w", r, err).
		WithObject(r.location).WithRemedy("check the remote and run the command again; it resumes where it stopped").WithRetry()
}

var errStalled = errors.New("nothing has moved for too long")

// watched runs one operation, and cancels it if it calls moved too seldom.
func (r *Remote) watched(ctx context.Context, operation func(ctx context.Context, moved func(int)) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(r.options.Stall, func() { cancel(errStalled) })
	defer watchdog.Stop()
	return r.options.Wait(func() error {
		return r.failed(ctx, operation(ctx, func(bytes int) {
			watchdog.Reset(r.options.Stall)
			r.options.Progress(int64(bytes))
		}))
	})
}

type meter struct {
	io.Reader
	moved func(int)
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.moved(n)
	return n, err
}

// read copies at most limit bytes of a file from offset on. An absent file is [object.CodeNotFound].
func (r *Remote) read(ctx context.Context, to io.Writer, name string, offset, limit int64) error {
	return r.watched(ctx, func(ctx context.Context, moved func(int)) error {
		content, err := r.files.open(ctx, name, offset)
		if errors.Is(err, fs.ErrNotExist) {
			return object.Errorf(object.BadInput, object.CodeNotFound, "%s has no file %s", r, name).
				WithObject(r.location).WithRemedy("check the address")
		} else if err != nil {
			return err
		}
		defer func() { _ = content.Close() }()
		// A large buffer lets SFTP keep many requests in flight.
		buffer := make([]byte, min(limit+1, 1<<20))
		copied, err := io.CopyBuffer(struct{ io.Writer }{to}, meter{io.LimitReader(content, limit+1), moved}, buffer)
		if copied > limit {
			return r.damaged("%s is larger than it can be", name)
		}
		return err
	})
}

func (r *Remote) damaged(format string, args ...any) *object.Error {
	return object.Errorf(object.No, object.CodeCorrupt, "%s is damaged: "+format, append([]any{r}, args...)...).
		WithObject(r.location).WithRemedy("from a store that has everything, run `mcl push --all`")
}

func (r *Remote) write(ctx context.Context, operation func(context.Context, writableFiles, func(int)) error) error {
	writable, ok := r.files.(writableFiles)
	if !ok {
		return r.CheckWritable()
	}
	return r.watched(ctx, func(ctx context.Context, moved func(int)) error { return operation(ctx, writable, moved) })
}

func (r *Remote) put(ctx context.Context, name string, content io.ReadSeeker, size int64) error {
	return r.write(ctx, func(ctx context.Context, to writableFiles, moved func(int)) error {
		return to.put(ctx, name, struct {
			io.Reader
			io.Seeker
		}{meter{content, moved}, content}, size)
	})
}

func (r *Remote) list(ctx context.Context, folder string) (names []string, err error) {
	err = r.write(ctx, func(ctx context.Context, in writableFiles, _ func(int)) (err error) {
		names, err = in.list(ctx, folder)
		return err
	})
	return names, err
}

func (r *Remote) remove(ctx context.Context, name string) error {
	return r.write(ctx, func(ctx context.Context, from writableFiles, _ func(int)) error { return from.remove(ctx, name) })
}

const partialSuffix = ".partial"

// partialName is where a file is written before it is renamed into place.
func partialName(name string) string {
	return name + "." + object.NewEntityID().String() + partialSuffix
}

// CodeReadOnly means that the remote is a web address, which can only be read.
const CodeReadOnly = "remote_read_only"
