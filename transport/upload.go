package transport

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// A push is cut into packs of about partSize bytes of content. That bounds
// its memory, and what an interruption wastes.
const (
	partSize    = 8 << 20
	maxPartSize = 1 << 30
)

// A File is one pack of a push.
type File struct {
	// Name is the SHA-256 of the pack as first written. A takedown rewrites
	// the pack under the same name.
	Name string `json:"name"`
	Size int64  `json:"size"`
}

func (f File) path() string { return packsFolder + "/" + f.Name + pack.Extension }

// An Upload sends blocks to a remote as packs. It is a [pack.Sink].
//
// The same blocks give the same packs, and one that the remote has is not sent
// again. So repeating an interrupted upload resumes it.
type Upload struct {
	// Overwrite sends every pack, in case the remote's copy is damaged.
	Overwrite bool
	// DryRun sends nothing.
	DryRun bool

	ctx    context.Context
	remote *Remote
	held   map[object.CID]struct{}
	writer *pack.Writer
	part   bytes.Buffer
	plain  int
	files  []File
	there  map[string]bool
	sent   int64
}

// Upload starts an upload. Nothing refers to its packs until [Remote.Publish].
func (r *Remote) Upload(ctx context.Context) *Upload {
	return &Upload{ctx: ctx, remote: r, held: map[object.CID]struct{}{}}
}

// Has reports whether the block has been put.
func (u *Upload) Has(c object.CID) bool {
	_, held := u.held[c]
	return held
}

// Len returns the number of blocks put.
func (u *Upload) Len() int { return len(u.held) }

// Sent returns the bytes that have had to travel.
func (u *Upload) Sent() int64 { return u.sent }

// Put adds a block.
func (u *Upload) Put(block object.Block) (err error) {
	if u.Has(block.CID) {
		return nil
	}
	if u.writer == nil {
		if u.writer, err = pack.NewWriter(&u.part); err != nil {
			return err
		}
	}
	if err := u.writer.Put(block); err != nil {
		return err
	}
	u.held[block.CID] = struct{}{}
	if u.plain += object.CIDSize + len(block.Data); u.plain < partSize {
		return nil
	}
	// Only a push of several packs is worth a listing, whose cost grows with the remote.
	if u.there == nil && !u.Overwrite {
		names, err := u.remote.list(u.ctx, packsFolder)
		if err != nil {
			return err
		}
		u.there = map[string]bool{}
		for _, name := range names {
			u.there[name] = true
		}
	}
	return u.send()
}

func (u *Upload) send() error {
	if err := u.writer.Close(); err != nil {
		return err
	}
	file := File{hashOf(u.part.Bytes()), int64(u.part.Len())}
	defer u.part.Reset()
	u.writer, u.plain, u.files = nil, 0, append(u.files, file)
	if u.there[file.Name+pack.Extension] {
		return nil
	}
	if u.sent += file.Size; u.DryRun {
		return nil
	}
	if err := u.remote.putBytes(u.ctx, file.path(), u.part.Bytes()); err != nil {
		return err
	}
	// An interrupted attempt may have left part of this pack.
	for name := range u.there {
		if strings.HasPrefix(name, file.Name) && strings.HasSuffix(name, partialSuffix) {
			_ = u.remote.remove(u.ctx, packsFolder+"/"+name)
		}
	}
	return nil
}

// Finish sends the last pack and lists them all.
func (u *Upload) Finish() ([]File, error) {
	if u.writer == nil {
		return u.files, nil
	}
	err := u.send()
	return u.files, err
}

// releasePath keeps a plain tag readable, so that a release has a good URL.
func releasePath(tag string) string {
	plain := len(tag) <= 100 && !strings.HasPrefix(tag, ".") &&
		strings.Trim(tag, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") == ""
	if !plain {
		tag = hashOf([]byte(tag))
	}
	return releasesFolder + "/" + tag + pack.Extension
}

// PutRelease uploads a release's pack file under its tag, and returns its size.
func (r *Remote) PutRelease(ctx context.Context, tag, file string) (int64, error) {
	return r.putFile(ctx, releasePath(tag), file)
}

func (r *Remote) putFile(ctx context.Context, name, path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return 0, errors.Join(err, file.Close())
	}
	return info.Size(), errors.Join(r.put(ctx, name, file, info.Size()), file.Close())
}
