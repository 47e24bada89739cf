package site

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"path"

	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A packLink says where a reader gets the release, and how to replay it. It is empty if the site cannot say.
type packLink struct{ URL, Name, Command string }

// maxCopiedPack is the largest file that the usual hosts of static pages all take.
const maxCopiedPack = 25 << 20

func (s *site) installPack() error {
	link := func(address, name string) {
		s.Pack = packLink{address, name, "mcl fsck " + verify.ShellWord(name) + " --replay"}
	}
	if address, err := url.Parse(s.options.PackURL); err == nil && s.options.PackURL != "" {
		link(s.options.PackURL, path.Base(address.Path))
		return nil
	} else if s.options.Pack == "" {
		return nil
	}
	file, err := os.Open(s.options.Pack)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case s.HoldsBack():
		s.folder.Notef("the pack is not copied in, since it holds what this export leaves out; build a release without that")
		return nil
	case info.Size() > maxCopiedPack:
		s.folder.Notef("the pack is not copied in, since it is over %d MiB; publish it elsewhere and give --pack-url", maxCopiedPack>>20)
		return nil
	}
	name := cmp.Or(tex.Slug(s.Tag, 6), "release") + pack.Extension
	link(name, name)
	return s.folder.Stream(name, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
