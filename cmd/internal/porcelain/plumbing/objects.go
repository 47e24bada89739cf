package plumbing

import (
	"context"
	"encoding/base64"
	"io"
	"os"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

var (
	reads  = porcelain.Needs{Store: porcelain.Reads}
	writes = porcelain.Needs{Store: porcelain.Writes}
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "hash-object", Group: porcelain.Plumbing, Needs: writes,
		Summary: "Print a file's CID, and with -w store it",
		Help:    "A file over 1 MiB is stored in chunks. A stored block belongs to no entity and changes no status.",
		Example: "mcl hash-object -w notes.txt\nmcl hash-object --codec dag-cbor block.cbor",
	}, hashObject)
	porcelain.Register(porcelain.Action{
		Name: "cat-object", DocumentedResult: view{}, Group: porcelain.Plumbing, Needs: reads,
		Summary: "Print an object",
		Help: `A DAG-CBOR block is shown as JSON, and a file as it is. With --raw the stored bytes are printed,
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

type hashOutput struct {
	CID     object.CID `json:"cid"`
	Size    int64      `json:"size"`
	Written bool       `json:"written"`
}

func (o hashOutput) Text(p *porcelain.Printer) { p.Linef("%s", o.CID) }

type discard struct{}

func (discard) Put(object.Block) error { return nil }

func hashObject(_ context.Context, s *porcelain.Session, in hashInput) (out hashOutput, err error) {
	source := s.Stdin
	if in.File != "-" {
		file, err := os.Open(string(in.File))
		if err != nil {
			return out, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	store := func(to object.Putter) (err error) {
		if in.Codec == "dag-cbor" {
			out.CID, out.Size, err = putCBOR(to, source)
		} else {
			out.CID, out.Size, err = object.WriteFile(to, source)
		}
		return err
	}
	if out.Written = in.Write && !s.DryRun; !out.Written {
		err = store(discard{})
		return out, err
	}
	stage := s.Workspace.Store.Stage()
	if err := store(stage); err != nil {
		return out, err
	}
	return out, stage.Flush()
}

func putCBOR(to object.Putter, source io.Reader) (object.CID, int64, error) {
	data, err := io.ReadAll(io.LimitReader(source, object.MaxBlockSize+1))
	if err != nil {
		return object.CID{}, 0, err
	}
	block := object.NewBlock(object.DagCBOR, data)
	if err = object.ValidateCBOR(data); err == nil && object.KindOf(block) != "" {
		_, err = object.Decode(data)
	}
	if err != nil {
		return object.CID{}, 0, err
	}
	return block.CID, int64(len(data)), to.Put(block)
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

// blockOf returns the block that word names; for an entity, its head version.
func blockOf(view index.View, word string) (object.CID, error) {
	if c, err := object.ParseCID(word); err == nil {
		return c, nil
	}
	target, err := view.Resolve(word)
	if err != nil || !target.CID.IsZero() {
		return target.CID, err
	}
	head, err := object.Head(view, target.Entity)
	return head.CID, err
}

func readBlock(view index.View, word string) (object.Block, error) {
	c, err := blockOf(view, word)
	if err != nil {
		return object.Block{}, err
	}
	return blockAt(view, c)
}

func blockAt(from object.Getter, c object.CID) (object.Block, error) {
	data, err := from.Get(c)
	return object.Block{CID: c, Data: data}, err
}

func catObject(ctx context.Context, s *porcelain.Session, in catInput) (done porcelain.Streamed, err error) {
	if in.Batch == (in.Ref != "") {
		return done, work.Usagef("cat-object needs either an object or --batch")
	}
	if in.Batch {
		return done, catBatch(ctx, s)
	}
	block, err := readBlock(s.View, in.Ref)
	if err != nil {
		return done, err
	}
	if in.Part != "" && object.KindOf(block) == object.KindVersion {
		version, err := object.LoadRecord(s.View, block.CID)
		if err != nil {
			return done, err
		}
		if block, err = blockAt(s.View, version.Body); err != nil {
			return done, err
		}
	}
	switch isFile := block.CID.Codec() == object.Raw; {
	case in.Part == "payload" || in.Part == "signature":
		return done, catSigned(s.Stdout, block, in.Part)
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

func catSigned(to io.Writer, block object.Block, which part) error {
	body, err := object.Decode(block.Data)
	if err != nil {
		return err
	}
	signed, ok := body.(object.Signed)
	if !ok || object.SignatureOf(signed) == "" {
		return object.Invalidf("%s is not signed", block.CID).WithRemedy("name a review, evidence or a journal entry")
	}
	content := []byte(object.SignatureOf(signed))
	if which == "payload" {
		if content, err = object.Payload(signed); err != nil {
			return err
		}
	}
	_, err = to.Write(content)
	return err
}

// A view is a block as JSON shows it.
type view struct {
	CID  object.CID `json:"cid"`
	Type string     `json:"type"`
	Size int        `json:"size"`
	// Content is a typed body or, for a block of another program's, its DAG-JSON.
	Content any    `json:"content,omitempty"`
	Words   string `json:"text,omitempty"`
	Base64  string `json:"base64,omitempty"`
}

func typeOf(block object.Block) string {
	switch kind := object.KindOf(block); {
	case block.CID.Codec() == object.Raw:
		return "file"
	case object.New(kind) == nil:
		return "dag-cbor"
	default:
		return string(kind)
	}
}

func viewOf(block object.Block, raw bool) (shown view, err error) {
	shown = view{CID: block.CID, Type: typeOf(block), Size: len(block.Data)}
	switch isFile := block.CID.Codec() == object.Raw; {
	case isFile && utf8.Valid(block.Data):
		shown.Words = string(block.Data)
	case isFile || raw:
		shown.Base64 = base64.StdEncoding.EncodeToString(block.Data)
	case object.KindOf(block) != "":
		shown.Content, err = object.Decode(block.Data)
	default:
		shown.Content, err = dagJSON(block.Data)
	}
	return shown, err
}

func catJSON(s *porcelain.Session, block object.Block, raw bool) error {
	shown, err := viewOf(block, raw)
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
