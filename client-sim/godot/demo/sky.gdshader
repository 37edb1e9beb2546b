// A summer sky with still clouds. Its horizon has the colour of the fog, into which the land fades.
shader_type sky;

uniform vec3 zenith : source_color = vec3(0.25, 0.48, 0.82);
uniform vec3 horizon : source_color = vec3(0.74, 0.83, 0.91);
uniform vec3 cloud : source_color = vec3(1.0, 0.98, 0.95);

float scatter(vec2 at) {
	return fract(sin(dot(at, vec2(41.7, 289.3))) * 4758.5453);
}

float noise(vec2 at) {
	vec2 corner = floor(at), part = smoothstep(0.0, 1.0, fract(at));
	return mix(mix(scatter(corner), scatter(corner + vec2(1, 0)), part.x),
			mix(scatter(corner + vec2(0, 1)), scatter(corner + vec2(1, 1)), part.x), part.y);
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	vec2 at = EYEDIR.xz / (up + 0.12) * 1.3;
	float cover = 0.55 * noise(at) + 0.27 * noise(2.3 * at) + 0.12 * noise(5.1 * at) + 0.06 * noise(11.7 * at);
	COLOR = mix(horizon, zenith, 1.0 - exp(-4.0 * up));
	COLOR = mix(COLOR, cloud, smoothstep(0.55, 0.75, cover) * smoothstep(0.02, 0.15, up) * 0.9);
	COLOR += LIGHT0_COLOR * pow(max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0), 600.0);
}
