package inspect

import (
	"encoding/base64"
	"math/big"

	"github.com/fxamacker/cbor/v2"
	"github.com/ipfs/go-cid"

	"github.com/mathclaim/mcl/object"
)

// dagJSON reads a block of no known type, which can have any shape, into what
// encodes as its DAG-JSON.
func dagJSON(data []byte) (any, error) {
	mode, err := cbor.DecOptions{
		MaxNestedLevels: object.MaxNesting + 1, MaxArrayElements: object.MaxBlockSize, MaxMapPairs: object.MaxBlockSize,
	}.DecMode()
	if err != nil {
		return nil, err
	}
	var value any
	err = mode.Unmarshal(data, &value)
	return jsonValue(value), err
}

// A slashed value is DAG-JSON's way to write a link or bytes.
type slashed[T any] struct {
	Value T `json:"/"`
}

type encodedBytes struct {
	Bytes string `json:"bytes"`
}

func jsonValue(value any) any {
	switch typed := value.(type) {
	case []byte:
		return slashed[encodedBytes]{encodedBytes{base64.RawStdEncoding.EncodeToString(typed)}}
	case cbor.Tag:
		link, _ := cid.Cast(typed.Content.([]byte)[1:]) // stored blocks are validated
		return slashed[string]{link.String()}
	case big.Int:
		return &typed
	case []any:
		for i, item := range typed {
			typed[i] = jsonValue(item)
		}
	case map[any]any:
		fields := make(map[string]any, len(typed))
		for key, item := range typed {
			fields[key.(string)] = jsonValue(item)
		}
		return fields
	}
	return value
}
