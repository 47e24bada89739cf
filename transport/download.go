package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

const (
	codeNotAPack = "not_a_pack"
	codeIOFailed = "io_failed"
)

// maxPackFile bounds a download whose size nothing has announced.
const maxPackFile = 1 << 40

// Download brings one pack of a push into dir and returns its path. What an
// earlier attempt left in dir is not fetched again. The pack's checksum is
// checked; its contents are the caller's to check.
func (r *Remote) Download(ctx context.Context, file File, dir string) (string, error) {
	const roomForNotices = 16 << 20
	path, err := r.download(ctx, file.path(), 2*file.Size+roomForNotices, dir)
	if object.HasCode(err, object.CodeNotFound) {
		return "", r.damaged("%s is missing", file.path())
	}
	return path, err
}

// DownloadRelease is [Remote.Download] for the release with that tag.
func (r *Remote) DownloadRelease(ctx context.Context, tag, dir string) (string, error) {
	return r.download(ctx, releasePath(tag), maxPackFile, dir)
}

// IsPack reports whether a location names one pack file, not a remote.
func IsPack(location string) bool {
	_, name := splitLocation(location)
	return strings.HasSuffix(strings.ToLower(name), pack.Extension)
}

func isWeb(location string) bool {
	address, err := url.Parse(location)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

// ServesPack reports whether a web address, whatever it is called, gives a file that starts as a pack does.
func ServesPack(ctx context.Context, location string, options Options) bool {
	if !isWeb(location) {
		return false
	}
	r, err := Dial(ctx, location, options)
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }()
	var start bytes.Buffer
	_ = r.read(ctx, &start, "", 0, 15) // It is longer than that.
	return bytes.Contains(start.Bytes(), []byte("\x00mclpack"))
}

func splitLocation(location string) (parent, name string) {
	query := ""
	if at := strings.Index(location, "?"); at >= 0 && strings.Contains(location, "://") {
		location, query = location[:at], location[at:]
	}
	if host, path, ok := cutSCP(location); ok && !strings.Contains(path, "/") {
		return host + ":.", path
	}
	cut := strings.LastIndex(location, "/") + 1
	return location[:cut] + query, location[cut:]
}

// DownloadPack is [Remote.Download] for a location that names one pack file.
func DownloadPack(ctx context.Context, location, dir string, options Options) (string, error) {
	parent, name := splitLocation(location)
	if isWeb(location) {
		parent, name = location, "" // A signed address holds only as it was written.
	} else if strings.Contains(location, "://") {
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
	}
	r, err := Dial(ctx, parent, options)
	if err != nil {
		return "", err
	}
	path, err := r.download(ctx, name, maxPackFile, dir)
	return path, errors.Join(err, r.Close())
}

func (r *Remote) download(ctx context.Context, name string, limit int64, dir string) (string, error) {
	// A name from the remote never becomes a path here.
	path := filepath.Join(dir, hashOf([]byte(r.location+"\x00"+name))+pack.Extension)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", localFault(err)
	}
	if strings.HasPrefix(name, packsFolder+"/") && checkFile(path) == nil {
		return path, nil
	}
	for {
		resumed, err := r.appendRest(ctx, name, limit, path)
		if err == nil {
			err = checkFile(path)
		}
		if err == nil {
			return path, nil
		}
		if object.HasCode(err, CodeUnreachable) {
			return "", err
		}
		// What was resumed may be the start of a file that has since been replaced.
		if removal := os.Remove(path); !resumed || removal != nil {
			if object.HasCode(err, object.CodeCorrupt) || object.HasCode(err, codeNotAPack) {
				return "", r.damaged("%s: %v", name, err)
			}
			return "", err
		}
	}
}

func (r *Remote) appendRest(ctx context.Context, name string, limit int64, path string) (resumed bool, err error) {
	flags := os.O_WRONLY | os.O_CREATE
	if checkFile(path) == nil {
		flags |= os.O_TRUNC // it is whole, and the name may now mean another file
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return false, localFault(err)
	}
	offset, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return false, localFault(errors.Join(err, file.Close()))
	}
	err = r.read(ctx, localWriter{file}, name, offset, max(limit-offset, 0))
	if closing := file.Close(); closing != nil && err == nil {
		err = localFault(closing)
	}
	return offset > 0, err
}

// A localWriter keeps a full disk here from being blamed on the remote.
type localWriter struct{ io.Writer }

func (w localWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		return n, localFault(err)
	}
	return n, nil
}

func localFault(cause error) error {
	return object.Errorf(object.Unknown, codeIOFailed, "the download could not be saved: %w", cause).
		WithRemedy("check the disk's free space and permissions, then try again").WithRetry()
}

func checkFile(path string) error {
	r, err := pack.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(r.CheckChecksum(), r.Close())
}
