package claims

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Attachment is a file that belongs to an entity.
type Attachment struct {
	Ref       string
	Content   work.File
	Name      string
	MediaType string
	CreatedBy string
	Notes     string
}

// Attach records a file, or its next version.
func Attach(s *work.Store, in Attachment, marks Marks) (written work.Written, err error) {
	sum := sha256.Sum256(in.Content.Data)
	artifact := &object.Artifact{
		MediaType: cmp.Or(in.MediaType, mediaType(in.Content.Data)), Size: int64(len(in.Content.Data)),
		SHA256: hex.EncodeToString(sum[:]), CreatedBy: in.CreatedBy, Description: in.Notes,
	}
	if in.Name == "" && in.Content.Name != "" {
		in.Name = filepath.Base(in.Content.Name)
	}
	name := cmp.Or(in.Name, artifact.SHA256[:12])
	if marks.License != "" {
		if marks.License, err = verify.NormalizeLicense(marks.License); err != nil {
			return written, err
		}
	}
	err = s.Write(func(w *work.Writer) error {
		owner, err := work.HeadIn(w.View, in.Ref)
		if err != nil {
			return err
		}
		id := object.DeriveEntityID(object.KindArtifact, owner.Entity.String(), name)
		heads, err := w.Heads(id)
		if err != nil {
			return err
		}
		if err := w.Expect(heads...); err != nil {
			return err
		}
		if artifact.Content, err = object.SaveFile(w.Tx, in.Content.Data); err != nil {
			return err
		}
		written, err = w.Put(work.Draft{
			Entity: id, Name: owner.Label() + "/" + name, Body: artifact, About: []object.EntityID{owner.Entity},
			License: marks.License, Restricted: marks.Restricted, Tags: marks.Tags,
		})
		return err
	})
	return written, err
}

func mediaType(content []byte) string {
	if utf8.Valid(content) {
		return "text/plain"
	}
	return "application/octet-stream"
}
