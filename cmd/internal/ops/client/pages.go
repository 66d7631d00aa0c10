package client

import "net/url"

// ReadPages reads one of a city's lists to its end. use takes a page, and returns its nextCursor.
func ReadPages[Page any](c *Caller, city, list string, use func(*Page) *string) error {
	for cursor := new(""); cursor != nil; {
		page, err := get[Page](c, CityPath(city, list+"?limit=1000&cursor="+url.QueryEscape(*cursor)))
		if err != nil {
			return err
		}
		cursor = use(&page)
	}
	return nil
}
