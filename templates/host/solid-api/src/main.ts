import { ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { buildDefaultCorsOptions, WrapResponseInterceptor } from '@solidxai/core';
import type { Request, Response } from 'express';
import helmet from 'helmet';
import { parse } from 'qs';
import { AppModule } from './app.module';
import { BulkValidationInterceptor } from './bulk-validation.interceptor';
import { RelatedRecordsPipe } from './related-records.pipe';

async function serve(): Promise<void> {
  const app = await NestFactory.create<NestExpressApplication>(AppModule, { logger: ['error', 'warn'] });
  const { env } = process;

  // SolidX's filters nest deeper than Express parses by default.
  app.use((request: Request, _response: Response, next: () => void) => {
    const { search } = new URL(request.url, 'http://localhost');
    request.query = parse(search, { ignoreQueryPrefix: true, allowDots: true, depth: 20, arrayLimit: 100 });
    next();
  });
  app.use(helmet({ contentSecurityPolicy: { directives: { upgradeInsecureRequests: null } } }));
  app.enableCors(buildDefaultCorsOptions());
  if (env.IAM_ALLOW_PUBLIC_REGISTRATION !== 'true') {
    // Core ignores the setting on this route, and lets the caller choose the new user's roles.
    app.use('/api/iam/register', (_request: Request, response: Response) => {
      response.status(403).json({ statusCode: 403, message: 'Public registration is off.' });
    });
  }
  app.setGlobalPrefix('api');
  const pipe = new ValidationPipe({ transform: true, transformOptions: { enableImplicitConversion: true } });
  app.useGlobalPipes(pipe, new RelatedRecordsPipe(app));
  app.useGlobalInterceptors(new WrapResponseInterceptor(), new BulkValidationInterceptor(pipe));

  const about = new DocumentBuilder()
    .setTitle(env.SOLID_APP_NAME ?? 'SolidX')
    .addBearerAuth(undefined, 'jwt');
  SwaggerModule.setup('docs', app, () => SwaggerModule.createDocument(app, about.build()));

  await app.listen(env.PORT ?? 3000, env.API_HOST ?? '127.0.0.1');
  console.log(`Listening at ${await app.getUrl()}`);
}

serve().catch((error) => {
  console.error(error);
  process.exit(1);
});
