package inspect

import (
	"encoding/base64"
	"io"
	"os"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// Hashed is the name of some content.
type Hashed struct {
	CID     object.CID `json:"cid"`
	Size    int64      `json:"size"`
	Written bool       `json:"written"`
}

type discard struct{}

func (discard) Put(object.Block) error { return nil }

// Hash names a file, or for "-" the source, and with write stores it.
func Hash(s *work.Store, path work.Path, source io.Reader, isCBOR, write bool) (out Hashed, err error) {
	if path != "-" {
		file, err := os.Open(string(path))
		if err != nil {
			return out, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	store := func(to object.Putter) (err error) {
		if isCBOR {
			out.CID, out.Size, err = putCBOR(to, source)
		} else {
			out.CID, out.Size, err = object.WriteFile(to, source)
		}
		return err
	}
	if out.Written = write && !s.DryRun; !out.Written {
		err = store(discard{})
		return out, err
	}
	stage := s.Workspace.Store.Stage()
	defer stage.Discard()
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

// Block reads what word names. With body, a version stands for its body.
func Block(view index.View, word string, body bool) (object.Block, error) {
	block, err := readBlock(view, word)
	if err != nil || !body || object.KindOf(block) != object.KindVersion {
		return block, err
	}
	version, err := object.LoadRecord(view, block.CID)
	if err != nil {
		return block, err
	}
	return blockAt(view, version.Body)
}

// DeclarationIn prints the declaration that a file holds, if it holds one.
func DeclarationIn(from object.Getter, file object.Block) (string, bool) {
	data := file.Data
	if object.KindOf(file) == object.KindChunks {
		data, _ = object.LoadFile(from, file.CID) // What cannot be read is none.
	}
	return snapshot.Print(data)
}

// CatSigned writes the signature of a signed body, or the payload that was signed.
func CatSigned(to io.Writer, block object.Block, payload bool) error {
	body, err := object.Decode(block.Data)
	if err != nil {
		return err
	}
	signed, ok := body.(object.Signed)
	if !ok || object.SignatureOf(signed) == "" {
		return object.Invalidf("%s is not signed", block.CID).WithRemedy("name a review, evidence or a journal entry")
	}
	content := []byte(object.SignatureOf(signed))
	if payload {
		if content, err = object.Payload(signed); err != nil {
			return err
		}
	}
	_, err = to.Write(content)
	return err
}

// A BlockView is a block as JSON shows it.
type BlockView struct {
	CID  object.CID `json:"cid"`
	Type string     `json:"type"`
	Size int        `json:"size"`
	// Content is a typed body or, for a block of another program's, its DAG-JSON.
	Content any    `json:"content,omitempty"`
	Words   string `json:"text,omitempty"`
	// Declaration is set for a file that holds one, which it prints.
	Declaration string `json:"declaration,omitempty"`
	Base64      string `json:"base64,omitempty"`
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

// ViewOf decodes a block, unless it is wanted raw.
func ViewOf(block object.Block, raw bool) (shown BlockView, err error) {
	shown = BlockView{CID: block.CID, Type: typeOf(block), Size: len(block.Data)}
	shown.Declaration, _ = snapshot.Print(block.Data)
	switch isFile := block.CID.Codec() == object.Raw; {
	case isFile && shown.Declaration == "" && utf8.Valid(block.Data):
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
