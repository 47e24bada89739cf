package claims

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "source attach-artifact", Aliases: []string{"claim attach"}, Needs: writes, MCP: "source.attach_artifact",
		Summary: "Attach a file to a source, a claim or anything else",
		Example: `mcl claim attach finite-bh Table.lean --created-by "Generate.lean, run by lean 4.33.0"`,
	}, attach)
}

type attachInput struct {
	Ref       string         `json:"ref" arg:"NAME" help:"what the file belongs to"`
	Content   porcelain.File `json:"content" arg:"FILE" help:"the file"`
	Name      string         `json:"name" help:"a name for it (default: the file's)"`
	MediaType string         `json:"media_type" help:"its media type (default: text/plain if it is text)"`
	CreatedBy string         `json:"created_by" help:"the program or process that made it"`
	Notes     string         `json:"notes" help:"what it is"`
	Marks
}

func attach(_ context.Context, s *porcelain.Session, in attachInput) (written porcelain.Written, err error) {
	sum := sha256.Sum256(in.Content.Data)
	artifact := &object.Artifact{
		MediaType: cmp.Or(in.MediaType, mediaType(in.Content.Data)), Size: int64(len(in.Content.Data)),
		SHA256: hex.EncodeToString(sum[:]), CreatedBy: in.CreatedBy, Description: in.Notes,
	}
	if in.Name == "" && in.Content.Name != "" {
		in.Name = filepath.Base(in.Content.Name)
	}
	name := cmp.Or(in.Name, artifact.SHA256[:12])
	if in.License != "" {
		if in.License, err = verify.NormalizeLicense(in.License); err != nil {
			return written, err
		}
	}
	err = s.Write(func(w *porcelain.Writer) error {
		owner, err := porcelain.HeadIn(w.View, in.Ref)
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
		written, err = w.Put(porcelain.Draft{
			Entity: id, Name: owner.Label() + "/" + name, Body: artifact, About: []object.EntityID{owner.Entity},
			License: in.License, Restricted: in.Restricted, Tags: in.Tags,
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
