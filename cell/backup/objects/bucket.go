package objects

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"tiffin/configs"
)

const amazon = "https://s3.amazonaws.com"

// bucket keeps objects in S3.
type bucket struct {
	client    *minio.Client
	transport *http.Transport
	name      string
	prefix    string // ends in a slash
}

func newBucket(config configs.Backup, folder string) (*bucket, error) {
	endpoint, err := url.Parse(cmp.Or(config.Endpoint, amazon))
	if err != nil {
		return nil, fmt.Errorf("backup.endpoint: %w", err)
	}
	isSecure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(isSecure)
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentialsOf(config),
		Secure:     isSecure,
		Region:     config.Region,
		Transport:  transport,
		MaxRetries: 3,
	})
	if err != nil {
		return nil, fmt.Errorf("backup.endpoint: %w", err)
	}
	return &bucket{client: client, transport: transport, name: config.Bucket, prefix: path.Join(config.Prefix, folder) + "/"}, nil
}

// credentialsOf asks for the host's role only where the server is Amazon's, since no other would accept it.
func credentialsOf(config configs.Backup) *credentials.Credentials {
	switch {
	case config.AccessKeyID != "":
		return credentials.NewStaticV4(config.AccessKeyID, config.SecretAccessKey, "")
	case config.Endpoint != "":
		return credentials.NewEnvAWS()
	default:
		return credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.IAM{}})
	}
}

func (b *bucket) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	// With the MD5, the server refuses an object that changed on the way.
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, content, size, minio.PutObjectOptions{SendContentMd5: true})
	return err
}

func (b *bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return body, err
}

func (b *bucket) List(ctx context.Context, folder, after string) iter.Seq2[string, error] {
	options := minio.ListObjectsOptions{Prefix: b.prefix + folder + "/", Recursive: true}
	if after != "" {
		options.StartAfter = b.prefix + after
	}
	return func(yield func(string, error) bool) {
		for object := range b.client.ListObjectsIter(ctx, b.name, options) {
			if !yield(strings.TrimPrefix(object.Key, b.prefix), object.Err) || object.Err != nil {
				return
			}
		}
		// The client ends a listing silently when its context does, which would pass for the whole list.
		if err := ctx.Err(); err != nil {
			yield("", err)
		}
	}
}

func (b *bucket) Delete(ctx context.Context, name string) error {
	return b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{})
}

func (b *bucket) Close() { b.transport.CloseIdleConnections() }

func (*bucket) SharesDisk(context.Context, string) (bool, error) { return false, nil }
