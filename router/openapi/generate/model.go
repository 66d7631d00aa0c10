package main

import "github.com/invopop/jsonschema"

// These types are as much of OpenAPI 3.1 as the file uses.

type schema = jsonschema.Schema

type document struct {
	OpenAPI    string              `json:"openapi"`
	Info       info                `json:"info"`
	Servers    []server            `json:"servers"`
	Tags       []tag               `json:"tags"`
	Paths      map[string]pathItem `json:"paths"`
	Webhooks   map[string]pathItem `json:"webhooks"`
	Components components          `json:"components"`
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

type server struct {
	URL         string `json:"url"`
	Description string `json:"description"`
}

type tag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type components struct {
	SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	Responses       map[string]response          `json:"responses"`
	Schemas         map[string]*schema           `json:"schemas"`
}

// pathItem has a path's operations by their method, in lower case.
type pathItem map[string]*operation

type operation struct {
	OperationID string                `json:"operationId"`
	Tags        []string              `json:"tags"`
	Summary     string                `json:"summary"`
	Description string                `json:"description"`
	Security    []map[string][]string `json:"security"`
	Parameters  []parameter           `json:"parameters,omitempty"`
	RequestBody *requestBody          `json:"requestBody,omitzero"`
	Responses   map[int]response      `json:"responses"`
}

// parameter is also a header of a response, which has neither Name nor In.
type parameter struct {
	Name        string  `json:"name,omitempty"`
	In          string  `json:"in,omitempty"`
	Description string  `json:"description"`
	Required    bool    `json:"required,omitzero"`
	RestOfPath  bool    `json:"x-rest-of-path,omitzero"`
	Schema      *schema `json:"schema"`
	Example     any     `json:"example,omitzero"`
}

type requestBody struct {
	Description string  `json:"description"`
	MaxBytes    int     `json:"x-maxBytes"`
	Required    bool    `json:"required"`
	Content     content `json:"content"`
}

type response struct {
	Ref         string               `json:"$ref,omitempty"`
	Description string               `json:"description,omitempty"`
	Headers     map[string]parameter `json:"headers,omitempty"`
	Content     content              `json:"content,omitempty"`
}

// content has the forms of a body by their media type.
type content map[string]media

type media struct {
	Schema  *schema `json:"schema,omitzero"`
	Example any     `json:"example,omitzero"`
}
