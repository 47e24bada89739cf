// Package plumbing holds the commands that store and show objects, and know no mathematics.
package plumbing

import (
	"context"
	"fmt"
	"io"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/inspect"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "hash-object", Needs: porcelain.Writing,
		Summary: "Print a file's CID, and with -w store it",
		Help:    "A file over 1 MiB is stored in chunks. A stored block belongs to no entity and changes no status.",
		Example: "mcl hash-object -w notes.txt\nmcl hash-object --codec dag-cbor block.cbor",
	}, func(_ context.Context, s *porcelain.Session, in hashInput) (inspect.Hashed, error) {
		return inspect.Hash(s.Store, in.File, s.Stdin, in.Codec == "dag-cbor", in.Write)
	}, func(p *porcelain.Printer, o inspect.Hashed) { p.Linef("%s", o.CID) })
	porcelain.Register(porcelain.Action{
		Name: "cat-object", DocumentedResult: inspect.BlockView{}, Needs: porcelain.Reading,
		Summary: "Print an object",
		Help: `A DAG-CBOR block is shown as JSON, a declaration as Lean text, and any other file as it is. With --raw the stored bytes are printed,
and a chunked file whole.

--batch reads one name a line and prints "CID TYPE SIZE", the block and a line break, or "NAME missing".

The payload and the signature of a signed body are what ssh-keygen -Y verify takes, under the
namespace mcl-KIND, such as mcl-review.`,
		Example: "mcl cat-object odd-sum\nmcl cat-object --part body odd-sum\nmcl cat-object --raw bafkreih",
	}, catObject)
}

type codec string

func (codec) Values() []string { return []string{"raw", "dag-cbor"} }

type hashInput struct {
	File  work.Path `json:"file" arg:"FILE" help:"the file, or - for stdin"`
	Write bool      `json:"write" short:"w" help:"store it"`
	Codec codec     `json:"codec" short:"t" help:"how to read it (default raw)"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *hashInput) AdjustNeeds(needs *porcelain.Needs) {
	if !in.Write {
		needs.Store = porcelain.NoStore
	}
}

type part string

func (part) Values() []string { return []string{"body", "payload", "signature"} }

type catInput struct {
	Ref   string `json:"ref" arg:"[OBJECT]" help:"a name, ref, UUID or CID"`
	Raw   bool   `json:"raw" help:"print the stored bytes"`
	Part  part   `json:"part" help:"print a version's body, or part of a signed one"`
	Batch bool   `json:"batch" help:"read names from stdin"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster]: a batch may stay open for as long as
// its reader likes, and must not keep other commands from the store.
func (in *catInput) AdjustNeeds(needs *porcelain.Needs) { needs.Daemon = in.Batch }

func catObject(ctx context.Context, s *porcelain.Session, in catInput) (done porcelain.Streamed, err error) {
	if in.Batch == (in.Ref != "") {
		return done, work.Usagef("cat-object needs either an object or --batch")
	}
	if in.Batch {
		return done, inspect.CatBatch(ctx, s.View, s.Stdin, s.Stdout)
	}
	if d, err := snapshots.Named(ctx, s.Store, in.Ref); err != nil {
		return done, err
	} else if d != nil {
		in.Ref = d.CID.String()
	}
	block, err := inspect.Block(s.View, in.Ref, in.Part != "")
	if err != nil {
		return done, err
	}
	declaration, isDeclaration := inspect.DeclarationIn(s.View, block)
	switch isFile := block.CID.Codec() == object.Raw; {
	case in.Part == "payload" || in.Part == "signature":
		return done, inspect.CatSigned(s.Stdout, block, in.Part == "payload")
	case isDeclaration && !in.Raw && !s.JSON:
		_, err = fmt.Fprintln(s.Stdout, text.Sanitize(declaration))
	case s.JSON || !in.Raw && !isFile:
		return done, catJSON(s, block, in.Raw)
	case isFile && !in.Raw && s.Screen:
		_, err = io.WriteString(s.Stdout, text.Sanitize(string(block.Data)))
	case object.KindOf(block) == object.KindChunks:
		err = object.CopyFile(s.Stdout, s.View, block.CID)
	default:
		_, err = s.Stdout.Write(block.Data)
	}
	return done, err
}

func catJSON(s *porcelain.Session, block object.Block, raw bool) error {
	shown, err := inspect.ViewOf(block, raw)
	if err != nil {
		return err
	}
	encoded, err := work.MarshalJSON(shown)
	if err != nil {
		return err
	}
	if !s.JSON || s.Screen {
		encoded = porcelain.IndentJSON(encoded)
	}
	_, err = s.Stdout.Write(append(encoded, '\n'))
	return err
}
