package packs

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/pack"
)

// A Packed is a pack of loose objects that was written.
type Packed struct {
	Path string `json:"path"`
	Written
	Bytes int64 `json:"bytes"`
}

// PackObjects writes what the words name into a pack. With no words it reads one from each line of list.
func PackObjects(ctx context.Context, s *work.Store, words []string, list io.Reader, path string, withRestricted bool) (out Packed, err error) {
	if path == "-" {
		return out, work.Usagef("a pack is written to a file")
	}
	if len(words) == 0 {
		lines := bufio.NewScanner(plaintext.NewReader(list))
		for lines.Scan() {
			if word := strings.TrimSpace(lines.Text()); word != "" {
				words = append(words, word)
			}
		}
		if lines.Err() != nil || len(words) == 0 {
			return out, work.Usagef("pack-objects needs objects, as arguments or one per line on stdin")
		}
	}
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return out, err
	}
	whole := Contents{WithRestricted: withRestricted}
	for _, word := range words {
		named, err := blocksNamed(s.View, word)
		if err != nil {
			return out, err
		}
		whole.Order = append(whole.Order, named...)
	}
	// A CAR's header has room for only so many roots; the rest are in the pack all the same.
	whole.Roots = slices.Compact(slices.Clone(whole.Order[:min(len(whole.Order), pack.MaxRoots)]))
	out.Path = path
	out.Written, out.Bytes, err = whole.WriteFile(ctx, s, s.View, out.Path)
	return out, err
}

func blocksNamed(view index.View, word string) ([]object.CID, error) {
	target, err := view.Resolve(word)
	if err != nil || !target.CID.IsZero() {
		return []object.CID{target.CID}, err
	}
	return view.HeadCIDs(target.Entity)
}

// An Unpacked is what a pack of loose objects held.
type Unpacked struct {
	Objects int          `json:"objects"`
	Roots   []object.CID `json:"roots"`
}

// UnpackObjects checks and stores the blocks of a pack, which it reads from stream if the path is "" or "-".
func UnpackObjects(ctx context.Context, s *work.Store, path string, stream io.Reader) (out Unpacked, err error) {
	var intake *Intake
	err = s.Root.WithScratch(func(dir string) error {
		if path == "" || path == "-" {
			// The index is at the end, so a pack is read from a file.
			path = filepath.Join(dir, "stdin"+pack.Extension)
			if err := workspace.CopyFile(path, stream); err != nil {
				return err
			}
		}
		r, err := pack.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		intake, out = NewIntake(s, r), Unpacked{r.Len(), r.Roots()}
		if err := intake.Check(ctx, r.Roots(), false); err != nil || s.DryRun {
			return err
		}
		return intake.Store()
	})
	if err != nil || s.DryRun {
		return out, err
	}
	return out, intake.Finish()
}
