/** All that the popups use of Ink and React, which the build bundles on its own. */

export { Box, renderToString, Text } from "ink";
export { createElement } from "react";
export { Fragment, jsx, jsxs } from "react/jsx-runtime";
